package io.frazil.broker;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/io/frazil/testkit/"))
          .importPackages("io.frazil");

  @Test
  void modulesUseOnlyThoseBelowThem() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("broker")
        .definedBy("io.frazil.broker..")
        .layer("lakehouse")
        .definedBy("io.frazil.lakehouse..")
        .layer("catalog")
        .definedBy("io.frazil.catalog..")
        .layer("wal")
        .definedBy("io.frazil.wal..")
        .layer("protocol")
        .definedBy("io.frazil.protocol..")
        .whereLayer("lakehouse")
        .mayOnlyAccessLayers("wal", "catalog")
        .whereLayer("catalog")
        .mayNotAccessAnyLayer()
        .whereLayer("wal")
        .mayNotAccessAnyLayer()
        .whereLayer("protocol")
        .mayNotAccessAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.frazil.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void nothingUsesHadoop() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.hadoop..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheHttpPackagesKnowTheWebServer() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.frazil.broker.http..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.javalin..", "org.eclipse.jetty..")
        .check(PRODUCT);
  }
}
