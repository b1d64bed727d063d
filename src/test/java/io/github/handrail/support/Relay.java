package io.github.handrail.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * A loopback TCP relay in front of PostgreSQL, MariaDB or MySQL. It counts round trips, goes
 * silent, and breaks connections around a commit, which it finds by the word in the request, so it
 * needs plain text.
 */
public final class Relay implements AutoCloseable {
  /** What happens to a request that holds a commit. */
  public enum Mishap {
    /** The connection is cut and the server never sees the request. */
    DROP_REQUEST,
    /** The server answers, and the connection is cut before the client hears it. */
    DROP_REPLY,
    /** The client is cut off at once; the server gets the request at {@link Trap#release}. */
    DELIVER_LATE,
    /** Nobody is cut off; the server gets the request at {@link Trap#release}. */
    STALL
  }

  /** A mishap that waits for a commit. */
  public static final class Trap {
    private final Mishap mishap;
    private final Signal sprung = new Signal();
    private final Signal released = new Signal();
    private final Signal answered = new Signal();

    private Trap(Mishap mishap) {
      this.mishap = mishap;
    }

    /** Fires when a commit has reached the relay. */
    public Signal sprung() {
      return sprung;
    }

    /** Fires when the server has answered that commit. */
    public Signal answered() {
      return answered;
    }

    /** Lets a held commit go on to the server. */
    public void release() {
      released.fire();
    }
  }

  /** A digit may come first: Connector/J puts a trace id right before the statement's text. */
  private static final Pattern COMMIT = Pattern.compile("(?i)(?<![a-z_])commit\\b");

  /** PostgreSQL's driver sends a statement's text once, and after that only this name. */
  private static final Pattern NAMED_COMMIT = Pattern.compile("(S_\\d+\\x00)\\s*(?i:commit)\\b");

  private final URI server;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final Queue<Trap> traps = new ConcurrentLinkedQueue<>();
  private final AtomicLong roundTrips = new AtomicLong();
  private boolean silencesNewLinks;

  /** Starts a relay to the server of a JDBC URL that names its host and port. */
  public Relay(String jdbcUrl) {
    server = URI.create(jdbcUrl.substring("jdbc:".length()));
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spawn(this::accept, () -> {});
  }

  /** The JDBC URL that leads through this relay. */
  public String url() {
    return ("jdbc:" + server)
        .replace("//" + server.getRawAuthority(), "//localhost:" + listener.getLocalPort());
  }

  /** Unpooled connections through this relay, for {@code HikariConfig.setDataSource}. */
  public DataSource dataSource() {
    return TestDatabase.driver(url());
  }

  /** How often, over all connections, a client has started to send after hearing the server. */
  public long roundTrips() {
    return roundTrips.get();
  }

  /** Sets a trap for the next commit on any connection. Several traps spring in order. */
  public Trap atNextCommit(Mishap mishap) {
    var trap = new Trap(mishap);
    traps.add(trap);
    return trap;
  }

  /**
   * Acts like a network that drops every packet. Nothing passes in either direction, not even a
   * close, and new connections are accepted but never answered.
   */
  public synchronized void goSilent() {
    silencesNewLinks = true;
    silenceOpenConnections();
  }

  /**
   * Silences the connections that are open now, like a firewall that forgot them. New ones work.
   */
  public synchronized void silenceOpenConnections() {
    links.forEach(link -> link.setSilent(true));
  }

  /**
   * Ends either kind of silence. What was held back arrives late, as when a network heals; call
   * {@link #cutAll} first to lose it instead.
   */
  public synchronized void endSilence() {
    silencesNewLinks = false;
    links.forEach(link -> link.setSilent(false));
  }

  /** Cuts every open connection now. New ones are still accepted. */
  public void cutAll() {
    links.forEach(Link::cut);
  }

  /** Cuts only the connections whose latest request held {@code text}. There must be one. */
  public void cutThoseThatSent(String text) {
    var senders = links.stream().filter(link -> link.lastRequest.contains(text)).toList();
    if (senders.isEmpty()) {
      throw new AssertionError("No connection has just sent " + text);
    }
    senders.forEach(Link::cut);
  }

  /** Cuts every connection and refuses new ones, like a server that went down. */
  @Override
  public void close() {
    shut(listener);
    cutAll();
  }

  private void accept() throws IOException {
    while (true) {
      var link = new Link(listener.accept());
      synchronized (this) {
        link.setSilent(silencesNewLinks);
        links.add(link);
      }
      spawn(link::carryRequests, link::passOnClose);
    }
  }

  private final class Link {
    private final Socket client;
    private final Set<String> commitNames = new HashSet<>();
    private final Socket upstream = new Socket();
    private volatile boolean serverSpokeLast = true;
    private volatile Trap awaitingAnswer;
    private volatile String lastRequest = "";
    private boolean silent;

    Link(Socket client) {
      this.client = client;
    }

    void carryRequests() throws IOException {
      waitOutSilence();
      upstream.connect(new InetSocketAddress(server.getHost(), server.getPort()));
      upstream.setTcpNoDelay(true);
      client.setTcpNoDelay(true);
      spawn(this::carryReplies, this::passOnClose);
      byte[] buffer = new byte[65_536];
      for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
        waitOutSilence();
        if (serverSpokeLast) {
          serverSpokeLast = false;
          roundTrips.incrementAndGet();
        }
        lastRequest = new String(buffer, 0, length, ISO_8859_1);
        Trap trap = isCommit(lastRequest) ? traps.poll() : null;
        if (trap != null && !spring(trap)) {
          return;
        }
        waitOutSilence(); // One may have begun while a trap held the request.
        upstream.getOutputStream().write(buffer, 0, length);
        if (trap != null) {
          // Closing the server's side any sooner could discard the request.
          trap.answered.await();
        }
      }
    }

    private boolean isCommit(String request) {
      NAMED_COMMIT.matcher(request).results().forEach(name -> commitNames.add(name.group(1)));
      return COMMIT.matcher(request).find() || commitNames.stream().anyMatch(request::contains);
    }

    /** Returns whether the request goes on to the server. */
    private boolean spring(Trap trap) throws IOException {
      trap.sprung.fire();
      if (trap.mishap == Mishap.DROP_REQUEST) {
        return false;
      }
      if (trap.mishap == Mishap.DELIVER_LATE) {
        client.close();
      }
      if (trap.mishap != Mishap.DROP_REPLY) {
        trap.released.await();
      }
      awaitingAnswer = trap;
      return true;
    }

    private void carryReplies() throws IOException {
      byte[] buffer = new byte[65_536];
      for (int length; (length = upstream.getInputStream().read(buffer)) > 0; ) {
        waitOutSilence();
        serverSpokeLast = true;
        Trap trap = awaitingAnswer;
        if (trap != null) {
          awaitingAnswer = null;
          trap.answered.fire();
          if (trap.mishap != Mishap.STALL) {
            return;
          }
        }
        client.getOutputStream().write(buffer, 0, length);
      }
    }

    synchronized void setSilent(boolean silent) {
      this.silent = silent;
      notifyAll();
    }

    private synchronized void waitOutSilence() {
      try {
        while (silent && links.contains(this)) {
          wait();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    void passOnClose() {
      waitOutSilence();
      cut();
    }

    synchronized void cut() {
      shut(client);
      shut(upstream);
      links.remove(this);
      notifyAll();
    }
  }

  private interface Pump {
    void run() throws IOException;
  }

  private static void spawn(Pump pump, Runnable atEnd) {
    Runnable body =
        () -> {
          try {
            pump.run();
          } catch (IOException | AssertionError expected) {
            // A closed socket, or a trap that nobody released, ends the pump.
          } finally {
            atEnd.run();
          }
        };
    var thread = new Thread(body, "relay");
    thread.setDaemon(true);
    thread.start();
  }

  private static void shut(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
