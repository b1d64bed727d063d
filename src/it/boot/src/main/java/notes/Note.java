package notes;

import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import jakarta.validation.constraints.Size;
import java.util.HashSet;
import java.util.Set;

@Entity
class Note {
  @Id String id;
  @Version Integer version;

  @Size(max = 40)
  String title;

  @ElementCollection
  @CollectionTable(name = "note_tag")
  @Column(name = "tag")
  Set<String> tags = new HashSet<>();

  Note() {}

  Note(String id, String title) {
    this.id = id;
    this.title = title;
  }
}
