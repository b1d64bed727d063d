package io.github.handrail.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.support.Relay.Mishap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Other tests pass for the wrong reason if the relay does not do what it says. */
class RelayTest {
  static final List<Database> SERVERS =
      List.of(Database.values()).stream().filter(Database::isServer).toList();

  private static final int QUIET_MILLIS = 100;
  private static final int PATIENT_MILLIS = (int) Signal.PATIENCE.toMillis();

  private final List<Socket> sockets = new ArrayList<>();
  private ServerSocket listener;
  private Relay relay;
  private Socket client;
  private Socket server;

  @BeforeEach
  void connect() throws IOException {
    listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    relay = new Relay("jdbc:any://localhost:" + listener.getLocalPort() + "/");
    client = dial();
    server = accept(PATIENT_MILLIS);
  }

  @AfterEach
  void disconnect() throws IOException {
    relay.close();
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  void holdsBackBothDirectionsUntilTheSilenceEnds() throws IOException {
    relay.goSilent();
    client.getOutputStream().write(1);
    server.getOutputStream().write(2);
    assertHearsNothing(server);
    assertHearsNothing(client);

    relay.endSilence();

    assertThat(read(server, PATIENT_MILLIS)).isEqualTo(1);
    assertThat(read(client, PATIENT_MILLIS)).isEqualTo(2);
  }

  @Test
  void holdsBackACloseUntilTheSilenceEnds() throws IOException {
    relay.goSilent();
    client.close();
    assertHearsNothing(server);

    relay.endSilence();

    assertThat(read(server, PATIENT_MILLIS)).isEqualTo(-1);
  }

  @Test
  void acceptsNewConnectionsInSilenceButLeadsThemNowhere() throws IOException {
    relay.goSilent();

    assertHearsNothing(dial());
    assertThatThrownBy(() -> accept(QUIET_MILLIS)).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void servesNewConnectionsWhileOnlyTheOpenOnesAreSilent() throws IOException {
    relay.silenceOpenConnections();
    client.getOutputStream().write(1);
    dial().getOutputStream().write(2);

    assertThat(read(accept(PATIENT_MILLIS), PATIENT_MILLIS)).isEqualTo(2);
    assertHearsNothing(server);
  }

  @Test
  void losesWhatWasHeldBackWhenTheConnectionIsCut() throws IOException {
    relay.goSilent();
    client.getOutputStream().write(1);

    relay.cutAll();
    relay.endSilence();

    assertThat(read(server, PATIENT_MILLIS)).isEqualTo(-1);
  }

  @ParameterizedTest
  @FieldSource("SERVERS")
  void findsTheCommitOfEveryDriverAndNothingBeforeIt(Database database) throws SQLException {
    try (TestDatabase db = database.open()) {
      db.execute(OrderDesk.CREATE_TABLE);
      Relay relayed = db.relay();
      Relay.Trap trap = relayed.atNextCommit(Mishap.DROP_REPLY);
      try (Connection connection = relayed.dataSource().getConnection()) {
        connection.setAutoCommit(false);
        OrderDesk.insert(connection, 1);
        assertThat(trap.sprung().hasFired()).isFalse();

        assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
      }
      assertThat(db.count("orders")).isEqualTo(1);
    }
  }

  private Socket dial() throws IOException {
    int port = URI.create(relay.url().substring("jdbc:".length())).getPort();
    return closedLater(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  private Socket accept(int millis) throws IOException {
    listener.setSoTimeout(millis);
    return closedLater(listener.accept());
  }

  private Socket closedLater(Socket socket) {
    sockets.add(socket);
    return socket;
  }

  private static int read(Socket socket, int millis) throws IOException {
    socket.setSoTimeout(millis);
    return socket.getInputStream().read();
  }

  private static void assertHearsNothing(Socket socket) {
    assertThatThrownBy(() -> read(socket, QUIET_MILLIS)).isInstanceOf(SocketTimeoutException.class);
  }
}
