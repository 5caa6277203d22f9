package io.spillway.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NamesTest {
  @ParameterizedTest
  @CsvSource({
    "attempt_17_0001_m_000003_0_spill_2.out, SPILL",
    "attempt_17_0001_m_000003_0_spill_2.out.index, INDEX",
    "output/attempt_17_0001_m_000003_0/file.out, OUTPUT",
    "output/attempt_17_0001_r_000003_0/map_7.out.merged, FETCH",
    "attempt_17_0001_r_000003_0/intermediate.2, SPILL",
    "output/attempt_17_0001_1_00_000000_0_10002_3/file.out, SPILL",
    "dag_1/output/attempt_17_0001_1_00_000000_0_10002/file.out, OUTPUT",
    "attempt_17_0001_1_01_000000_0_10004_src_1_spill_-1.out, FETCH",
    "work, SCRATCH",
    "s3ablock-0001-, OTHER"
  })
  void tellsAHadoopFilesKindFromItsName(String name, Kind kind) {
    assertThat(HadoopNames.kindOf(name)).isEqualTo(kind);
  }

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
