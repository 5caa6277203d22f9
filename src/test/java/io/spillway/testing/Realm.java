package io.spillway.testing;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/** A Kerberos realm for this JVM and the daemons that it starts. One keytab holds every key. */
public final class Realm implements AutoCloseable {
  public final Configuration conf = new Configuration(false);
  public final Path keytab;
  private final MiniKdc kdc;

  /** Takes the user that the daemons' principal maps to, and the users who run jobs. */
  public Realm(Path home, String daemonUser, String... users) throws Exception {
    Properties properties = MiniKdc.createConf();
    properties.setProperty(MiniKdc.KDC_BIND_ADDRESS, "localhost");
    kdc = new MiniKdc(properties, Files.createDirectories(home.resolve("kdc")).toFile());
    kdc.start();
    keytab = home.resolve("all.keytab");
    List<String> principals = Lists.newArrayList(users);
    Collections.addAll(principals, daemonUser + "/localhost", "HTTP/localhost");
    kdc.createPrincipal(keytab.toFile(), principals.toArray(new String[0]));
    Cluster.set(
        conf,
        "hadoop.security.authentication=kerberos",
        "dfs.block.access.token.enable=true",
        "ignore.secure.ports.for.testing=true",
        "dfs.web.authentication.kerberos.principal=" + principal("HTTP/localhost"),
        "dfs.web.authentication.kerberos.keytab=" + keytab);
    String daemon = principal(daemonUser + "/localhost");
    for (String role : new String[] {"dfs.namenode", "dfs.datanode"}) {
      Cluster.set(conf, role + ".kerberos.principal=" + daemon, role + ".keytab.file=" + keytab);
    }
    for (String role : new String[] {"yarn.resourcemanager", "yarn.nodemanager"}) {
      Cluster.set(conf, role + ".principal=" + daemon, role + ".keytab=" + keytab);
    }
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab(daemon, keytab.toString());
  }

  public String principal(String name) {
    return name + "@" + kdc.getRealm();
  }

  public UserGroupInformation login(String user) throws IOException {
    return UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal(user), keytab.toString());
  }

  /** What another JVM needs to find this realm. */
  public String jvmOption() {
    return "-Djava.security.krb5.conf=" + kdc.getKrb5conf();
  }

  @Override
  public void close() {
    kdc.stop();
  }
}
