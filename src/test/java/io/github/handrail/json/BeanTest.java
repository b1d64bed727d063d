package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.annotation.JsonDeserialize;

/** However Jackson builds a class, a member that is left out keeps its default. */
class BeanTest {
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Setter.class, name = "setter"),
    @JsonSubTypes.Type(value = Mixed.class, name = "mixed"),
    @JsonSubTypes.Type(value = Built.class, name = "built"),
    @JsonSubTypes.Type(value = Flat.class, name = "flat"),
    @JsonSubTypes.Type(value = Holder.class, name = "holder")
  })
  interface Counted {
    int count();
  }

  static final class Setter implements Counted {
    private int n = 3;

    @JsonAlias("number")
    public void setN(int n) {
      this.n = n;
    }

    @Override
    public int count() {
      return n;
    }
  }

  static final class Mixed implements Counted {
    public int n = 3;

    @JsonCreator
    Mixed(@JsonProperty("name") String name) {}

    @Override
    public int count() {
      return n;
    }
  }

  @JsonDeserialize(builder = Builder.class)
  record Built(int count) implements Counted {}

  static final class Builder {
    private int n = 3;

    public Builder withN(int n) {
      this.n = n;
      return this;
    }

    public Built build() {
      return new Built(n);
    }
  }

  static final class Cell {
    public int n = 3;

    Cell() {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Cell(String text) {
      n = text.length();
    }
  }

  static final class Flat implements Counted {
    @JsonUnwrapped(prefix = "cell_")
    public Cell cell;

    @Override
    public int count() {
      return cell.n;
    }
  }

  record Holder(Map<Integer, List<Cell>> cells) implements Counted {
    @Override
    public int count() {
      return cells.values().stream().flatMap(List::stream).mapToInt(cell -> cell.n).sum();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'kind':'setter','n':7}             | {'kind':'setter'}
      {'n':7.0,'kind':'setter'}           | {'kind':'setter'}
      {'number':7,'kind':'setter'}        | {'kind':'setter'}
      {'kind':'mixed','n':7,'name':'a'}   | {'kind':'mixed','name':'a'}
      {'kind':'mixed','name':'a','n':7}   | {'kind':'mixed'}
      {'kind':'built','n':7}              | {'kind':'built'}
      {'cells':{'1':[{'n':4}],'2':['abc']},'kind':'holder'} | {'cells':{'1':[{}]},'kind':'holder'}
      """)
  void takesAMemberThatIsSentAndKeepsTheDefaultOfOneThatIsNot(String with, String without) {
    assertThat(((Counted) fresh(new Echo<Counted>() {}.receive(with))).count()).isEqualTo(7);
    assertThat(((Counted) fresh(new Echo<Counted>() {}.receive(without))).count()).isEqualTo(3);
  }

  @Test
  void noticesTwoNamesForOneKeyAlsoBeforeATypeId() {
    String json = "{'cells':{'1':[],'+1':[]},'kind':'holder'}";

    assertThat(Echo.refusal(new Echo<Counted>() {}.receive(json)).pointer()).isEqualTo("/cells");
  }

  @Test
  void tellsUnwrappedMembersFromUnknownOnes() {
    Object flat = fresh(new Echo<Counted>() {}.receive("{'kind':'flat','cell_n':7}"));
    var unknown = Echo.refusal(new Echo<Counted>() {}.receive("{'kind':'flat','cell_n':7,'x':1}"));

    assertThat(((Counted) flat).count()).isEqualTo(7);
    assertThat(unknown.pointer()).isEqualTo("/x");
  }
}
