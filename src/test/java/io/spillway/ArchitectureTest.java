package io.spillway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.common.collect.Lists;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ArchitectureTest {
  private static final JavaClasses MAIN = new ClassFileImporter().importPath("target/classes");

  @Test
  void packagesDependOneWay() {
    slices().matching("io.spillway.(*)..").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void theAgentNeedsOnlyTheJdkAndAsm() {
    allow("..agent..", "java..", "..protocol..", "org.objectweb.asm..");
    allow("..spillway.protocol..", "java..");
  }

  @Test
  void placementKnowsNeitherHadoopNorIo() {
    allow(
        "..placement..",
        "java.lang..",
        "java.util..",
        "..spillway.protocol..",
        "com.google.common..",
        "com.google.errorprone.annotations..");
  }

  private static void allow(String from, String... to) {
    List<String> allowed = Lists.newArrayList(to);
    Collections.addAll(allowed, from, "org.jspecify..", "");
    classes()
        .that()
        .resideInAPackage(from)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed.toArray(new String[0]))
        .check(MAIN);
  }
}
