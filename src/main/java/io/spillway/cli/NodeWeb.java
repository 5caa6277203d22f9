package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import com.google.common.net.HostAndPort;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.spillway.metrics.Lookups;
import io.spillway.text.Format;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.HttpConfig;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Reads Spillway's MBeans from NodeManagers' web servers, with Hadoop's own TLS and SPNEGO. */
final class NodeWeb {
  /** Spillway's answers are far smaller. The limit guards against naming the wrong server. */
  private static final int MAX_BYTES = 1 << 20;

  private static final String BEANS = "Hadoop:service=NodeManager,name=";

  private final Configuration conf;
  private final int timeoutMillis;

  /** It is shared, since each would read the trust store and start a thread. */
  private @Nullable SSLFactory tls;

  /** The node answers, and has no Spillway. */
  static final class NoSpillwayException extends IOException {
    private static final long serialVersionUID = 1;

    NoSpillwayException(String message) {
      super(message);
    }
  }

  NodeWeb(Configuration conf, int timeoutMillis) {
    this.conf = conf;
    this.timeoutMillis = timeoutMillis;
    UserGroupInformation.setConfiguration(conf);
  }

  /**
   * Takes a host, a host and port, a URL, or null. Any part that is left out comes from this node's
   * settings.
   */
  URI addressOf(@Nullable String node) {
    boolean https =
        (node != null && node.contains("://"))
            ? node.startsWith("https:")
            : HttpConfig.Policy.fromString(conf.get(YarnConfiguration.YARN_HTTP_POLICY_KEY))
                == HttpConfig.Policy.HTTPS_ONLY;
    HostAndPort own =
        HostAndPort.fromString(
                https
                    ? conf.getTrimmed(
                        YarnConfiguration.NM_WEBAPP_HTTPS_ADDRESS,
                        YarnConfiguration.DEFAULT_NM_WEBAPP_HTTPS_ADDRESS)
                    : conf.getTrimmed(
                        YarnConfiguration.NM_WEBAPP_ADDRESS,
                        YarnConfiguration.DEFAULT_NM_WEBAPP_ADDRESS))
            .withDefaultPort(
                https
                    ? YarnConfiguration.DEFAULT_NM_WEBAPP_HTTPS_PORT
                    : YarnConfiguration.DEFAULT_NM_WEBAPP_PORT);
    String named =
        node != null
            ? node.replaceAll("^\\w+://|/.*", "")
            : NetUtils.getConnectAddress(NetUtils.createSocketAddr(own.toString())).getHostName();
    return URI.create(
        (https ? "https://" : "http://")
            + HostAndPort.fromString(named).withDefaultPort(own.getPort()));
  }

  /** Starts a series of requests to one node, which signs in once. */
  Visit visit(URI address) {
    return new Visit(address);
  }

  /** Says in one line why a node could not be read. */
  static String describe(Throwable failure) {
    Throwable cause = Throwables.getRootCause(failure);
    boolean network =
        cause instanceof SocketException
            || cause instanceof UnknownHostException
            || cause instanceof SocketTimeoutException;
    return network ? Format.plain(cause.toString()) : Failures.describe(failure);
  }

  private synchronized SSLFactory tls() throws IOException {
    if (tls == null) {
      SSLFactory made = new SSLFactory(SSLFactory.Mode.CLIENT, conf);
      try {
        made.init();
      } catch (GeneralSecurityException e) {
        throw new IOException(e);
      }
      tls = made;
    }
    return tls;
  }

  final class Visit {
    final URI address;
    private final AuthenticatedURL.Token cookie = new AuthenticatedURL.Token();

    private Visit(URI address) {
      this.address = address;
    }

    /** Returns the attributes of all of Spillway's MBeans, merged into one object. */
    JsonObject attributes() throws IOException, InterruptedException {
      JsonObject all = beans("qry=" + BEANS + "Spillway*");
      if (!all.has("FlashUsedBytes")) {
        throw new NoSpillwayException("Spillway is not running there. Run check on that node.");
      }
      return all;
    }

    /** Returns the answer to one of the questions of {@link Lookups}. */
    String lookUp(String question) throws IOException, InterruptedException {
      JsonObject answer = beans("get=" + BEANS + Lookups.NAME + "::" + question);
      if (answer.size() == 0) {
        throw new NoSpillwayException(
            "Spillway 0.4.0 or later is not running there. Run check on that node.");
      }
      if (!answer.has(question)) {
        throw new IOException("it could not answer " + question + ". See its log.");
      }
      return answer.get(question).getAsString();
    }

    private JsonObject beans(String query) throws IOException, InterruptedException {
      URL url = address.resolve("/jmx?" + query).toURL();
      String body =
          UserGroupInformation.getLoginUser()
              .doAs((PrivilegedExceptionAction<String>) () -> get(url));
      JsonObject all = new JsonObject();
      try {
        for (JsonElement bean :
            JsonParser.parseString(body)
                .getAsJsonObject()
                .asMap()
                .getOrDefault("beans", all)
                .getAsJsonArray()) {
          all.asMap().putAll(bean.getAsJsonObject().asMap());
        }
      } catch (JsonParseException | IllegalStateException e) {
        throw new IOException("its answer is not a NodeManager's JMX. Check the port.", e);
      }
      return all;
    }

    private String get(URL url) throws IOException {
      HttpURLConnection connection;
      try {
        connection = new AuthenticatedURL(null, this::configure).openConnection(url, cookie);
      } catch (AuthenticationException e) {
        throw new IOException(e.getMessage() + ". If it asks for Kerberos, run kinit.", e);
      }
      try (InputStream in = connection.getInputStream()) {
        return new String(ByteStreams.toByteArray(ByteStreams.limit(in, MAX_BYTES)), UTF_8);
      }
    }

    private HttpURLConnection configure(HttpURLConnection connection) throws IOException {
      connection.setConnectTimeout(timeoutMillis);
      connection.setReadTimeout(timeoutMillis);
      return address.getScheme().equals("https") ? tls().configure(connection) : connection;
    }
  }
}
