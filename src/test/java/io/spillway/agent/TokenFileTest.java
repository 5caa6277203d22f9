package io.spillway.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;

final class TokenFileTest {
  @Property(seed = "5", tries = 30)
  void findsItsKeyAmongOtherCredentials(@ForAll @IntRange(max = 70_000) int size)
      throws IOException {
    Credentials credentials = new Credentials();
    credentials.addToken(
        new Text("t"), new Token<>(new byte[size], new byte[3], new Text("k"), new Text()));
    credentials.addSecretKey(new Text("other"), new byte[size]);
    credentials.addSecretKey(new Text("ours"), new byte[] {1, 2});
    Path file = Files.createTempFile("tokens", null);
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
      credentials.writeTokenStorageToStream(out);

      assertThat(TokenFile.secretKey(file.toFile(), "ours")).containsExactly(1, 2);
    } finally {
      Files.delete(file);
    }
  }
}
