package notes;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.UUID;

@Entity
class Note {
  @Id @GeneratedValue UUID id;
  String title;

  Note() {}

  Note(String title) {
    this.title = title;
  }
}
