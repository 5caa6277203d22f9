package io.spillway.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/** A key for localhost, which both ends of a connection trust. */
public final class Tls {
  private Tls() {}

  /** Puts it in the node's ssl-server.xml and ssl-client.xml, and makes it if need be. */
  public static void addKeysTo(NodeProcess node, Path keys) throws Exception {
    if (Files.notExists(keys)) {
      Processes.run(
          System.getProperty("java.home") + "/bin/keytool",
          "-genkeypair",
          "-keyalg",
          "RSA",
          "-dname",
          "CN=localhost",
          "-storetype",
          "JKS",
          "-keystore",
          keys,
          "-storepass",
          "secret",
          "-keypass",
          "secret");
    }
    Configuration tls = new Configuration(false);
    for (String store : new String[] {"ssl.server.keystore", "ssl.client.truststore"}) {
      Cluster.set(
          tls,
          store + ".location=" + keys,
          store + ".password=secret",
          store + ".keypassword=secret");
    }
    node.write(tls, "ssl-server.xml");
    node.write(tls, "ssl-client.xml");
  }
}
