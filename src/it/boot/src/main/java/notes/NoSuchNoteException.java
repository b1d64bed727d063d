package notes;

class NoSuchNoteException extends RuntimeException {}
