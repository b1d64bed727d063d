package io.github.handrail.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A loopback relay that delivers each request a millisecond late. Like a real network it delays
 * requests side by side, so a client that sends several before it listens waits only once.
 */
final class SlowLink implements AutoCloseable {
  private final URI server;
  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final ExecutorService pumps = Executors.newCachedThreadPool();
  private final ScheduledExecutorService wire = Executors.newSingleThreadScheduledExecutor();

  SlowLink(String jdbcUrl) throws IOException {
    server = URI.create(jdbcUrl.substring("jdbc:".length()));
    start(this::accept);
  }

  String url() {
    return ("jdbc:" + server)
        .replace("//" + server.getRawAuthority(), "//localhost:" + listener.getLocalPort());
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var upstream = new Socket(InetAddress.getAllByName(server.getHost())[0], server.getPort());
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      start(() -> carryRequests(client, upstream));
      start(() -> upstream.getInputStream().transferTo(client.getOutputStream()));
    }
  }

  private Void carryRequests(Socket client, Socket upstream) throws IOException {
    try (client;
        upstream) {
      byte[] buffer = new byte[65_536];
      for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
        byte[] request = Arrays.copyOf(buffer, length);
        var unused = wire.schedule(() -> send(request, upstream), 1, TimeUnit.MILLISECONDS);
      }
      return null;
    }
  }

  private static Void send(byte[] request, Socket upstream) throws IOException {
    upstream.getOutputStream().write(request);
    return null;
  }

  /** A pump ends with an exception when its socket closes, which is no news. */
  private void start(Callable<?> pump) {
    var unused = pumps.submit(pump);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    wire.shutdownNow();
    pumps.shutdownNow();
  }
}
