package io.spillway.bench;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.spillway.cli.MockNodes;
import io.spillway.testing.Cli;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Times {@code status} in a JVM of its own, against mock nodes on loopback. */
final class ManyNodes {
  private static final int NODES = 1000;
  private static final int APPLICATIONS_ON_NODE = 50;
  private static final int ANSWER_MILLIS = 100;

  private ManyNodes() {}

  static void run() throws Exception {
    try (MockNodes nodes = new MockNodes()) {
      List<String> addresses = new ArrayList<>();
      Random random = new Random(1);
      while (addresses.size() < NODES) {
        Map<String, Object> jmx = MockNodes.attributes();
        jmx.put("SpilledBytes", random.nextInt(1 << 30));
        // A real node with 13 dirs has about this many attributes.
        IntStream.range(0, 300).forEach(number -> jmx.put("AnotherCounter" + number, number));
        jmx.put(
            "Heaviest",
            random
                .ints(APPLICATIONS_ON_NODE, 0, 5000)
                .mapToObj(app ->
                    ImmutableMap.of(
                        "id",
                        "application_1700000000000_" + app,
                        "user",
                        "user" + app % 200,
                        "flashHeldBytes",
                        app,
                        "spilledBytes",
                        app))
                .collect(toList()));
        addresses.add(
            nodes.add(query -> {
              Thread.sleep(ANSWER_MILLIS);
              return jmx;
            }));
      }
      Path list = Files.write(Paths.get("target", "mock-nodes.txt"), addresses);
      ProcessBuilder status = Cli.process(null, ImmutableList.of("-Xmx128m"), "status", "@" + list);
      Path cost = Paths.get("target", "mock-nodes.time");
      status
          .command()
          .addAll(0, Arrays.asList("time", "-o", cost.toString(), "-f", "%e s, %M KB resident"));
      for (int round = 0; round < 3; round++) {
        String first = Splitter.on('\n').split(Cli.run(0, status)).iterator().next();
        System.out.println(first + ": " + Files.readAllLines(cost).get(0));
      }
    }
  }
}
