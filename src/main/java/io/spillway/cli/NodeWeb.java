package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import com.google.common.net.HostAndPort;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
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

/** Reads Spillway's MBeans from a NodeManager's web server, with Hadoop's own TLS and SPNEGO. */
final class NodeWeb {
  /** This outlasts a long garbage collection, and still reports a hung node promptly. */
  private static final int TIMEOUT_MILLIS = 10_000;

  /** Spillway's answer is far smaller. The limit guards against naming the wrong server. */
  private static final int MAX_BYTES = 4 << 20;

  final URI address;
  private final @Nullable SSLFactory tls;
  private final AuthenticatedURL.Token cookie = new AuthenticatedURL.Token();

  /**
   * Takes a host, a host and port, a URL, or null. Any part that is left out comes from this node's
   * settings.
   */
  NodeWeb(@Nullable String node, Configuration conf) throws IOException, GeneralSecurityException {
    boolean https =
        (node != null && node.contains("://"))
            ? node.startsWith("https:")
            : HttpConfig.Policy.fromString(conf.get(YarnConfiguration.YARN_HTTP_POLICY_KEY))
                == HttpConfig.Policy.HTTPS_ONLY;
    InetSocketAddress own =
        NetUtils.getConnectAddress(
            https
                ? conf.getSocketAddr(
                    YarnConfiguration.NM_WEBAPP_HTTPS_ADDRESS,
                    YarnConfiguration.DEFAULT_NM_WEBAPP_HTTPS_ADDRESS,
                    YarnConfiguration.DEFAULT_NM_WEBAPP_HTTPS_PORT)
                : conf.getSocketAddr(
                    YarnConfiguration.NM_WEBAPP_ADDRESS,
                    YarnConfiguration.DEFAULT_NM_WEBAPP_ADDRESS,
                    YarnConfiguration.DEFAULT_NM_WEBAPP_PORT));
    HostAndPort named =
        HostAndPort.fromString(
                node == null ? own.getHostName() : node.replaceAll("^\\w+://|/.*", ""))
            .withDefaultPort(own.getPort());
    address = URI.create((https ? "https://" : "http://") + named);
    tls = https ? new SSLFactory(SSLFactory.Mode.CLIENT, conf) : null;
    if (tls != null) {
      tls.init();
    }
    UserGroupInformation.setConfiguration(conf);
  }

  /** Returns the attributes of all of Spillway's MBeans, merged into one object. */
  JsonObject attributes() throws IOException, InterruptedException {
    URL url = address.resolve("/jmx?qry=Hadoop:service=NodeManager,name=Spillway*").toURL();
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
    if (!all.has("FlashUsedBytes")) {
      throw new IOException("Spillway is not running there. Run check on that node.");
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
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    return tls == null ? connection : tls.configure(connection);
  }
}
