package orders;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Purchase {
  @Id int id;
}
