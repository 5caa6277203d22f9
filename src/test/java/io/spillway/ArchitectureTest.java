package io.spillway;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.common.collect.Lists;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.spillway.agent.Engines;
import io.spillway.metrics.Trace;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Message;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ArchitectureTest {
  private static final JavaClasses MAIN = new ClassFileImporter().importPath("target/classes");

  @Test
  void packagesDependOneWay() {
    for (String parent : new String[] {"", "agent.", "nodemanager."}) {
      slices().matching("io.spillway." + parent + "(*)..").should().beFreeOfCycles().check(MAIN);
    }
  }

  @Test
  void theAgentNeedsOnlyTheJdkAndAsm() {
    allow(
        "..agent..",
        "java..",
        "..protocol..",
        "..spillway.store..",
        "..spillway.fetch..",
        "..spillway.reflect..",
        "org.objectweb.asm..");
    allow("..spillway.fetch..", "java..", "..spillway.reflect..");
    allow("..spillway.reflect..", "java..");
    allow("..spillway.protocol..", "java..", "..spillway.text..");
    allow("..spillway.text..", "java..");
    allow("..spillway.store..", "java..");
  }

  @Test
  void eachPartOfTheAgentUsesOnlyThoseBeneathIt() {
    allow("..agent.client..", "java..", "..protocol..");
    allow("..agent.process..", "java..");
    allow("..agent.weave..", "java..", "..protocol..", "..agent.client..", "org.objectweb.asm..");
    allow(
        "..agent.file..",
        "java..",
        "..protocol..",
        "..spillway.store..",
        "..spillway.fetch..",
        "..agent.client..",
        "..agent.process..",
        "..agent.weave..");
  }

  @Test
  void anEngineIsKnownOnlyToItsOwnPackageAndTheList() {
    slices().matching("..agent.engine.(*)..").should().notDependOnEachOther().check(MAIN);
    classes()
        .that()
        .resideInAPackage("..agent.engine.*")
        .should()
        .onlyHaveDependentClassesThat(
            resideInAPackage("..agent.engine.*").or(equivalentTo(Engines.class)))
        .check(MAIN);
  }

  @Test
  void thePluginDoesNotNeedTheAgentsClasses() {
    classes()
        .that()
        .resideInAPackage("..agent..")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("..agent..")
        .check(MAIN);
  }

  @Test
  void onlyTheTwoEndsOfTheWireAndItsTraceSeeFrames() {
    classes()
        .that()
        .belongToAnyOf(Message.class, Grant.class)
        .should()
        .onlyHaveDependentClassesThat(
            resideInAnyPackage("..protocol..", "..endpoint..").or(equivalentTo(Trace.class)))
        .check(MAIN);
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
