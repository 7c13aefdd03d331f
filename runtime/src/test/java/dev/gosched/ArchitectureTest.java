package dev.gosched;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses RUNTIME = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.gosched");

    @Test
    void eachLayerDependsOnlyOnThoseBelowIt() {
        // spotless:off
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .withOptionalLayers(true)
                .layer("jvm").definedBy("dev.gosched.internal.jvm..")
                .layer("sched").definedBy("dev.gosched.internal.sched..")
                .layer("text").definedBy("dev.gosched.internal.text..")
                .layer("diag").definedBy("dev.gosched.diag..")
                .layer("observe").definedBy("dev.gosched.internal.observe..")
                .layer("api").definedBy("dev.gosched")
                .layer("libraries").definedBy("dev.gosched.sync..")
                .layer("agent").definedBy("dev.gosched.agent..")
                .whereLayer("jvm").mayNotAccessAnyLayer()
                .whereLayer("sched").mayOnlyAccessLayers("jvm")
                .whereLayer("text").mayNotAccessAnyLayer()
                .whereLayer("diag").mayOnlyAccessLayers("text")
                .whereLayer("observe").mayOnlyAccessLayers("jvm", "sched", "text", "diag")
                .whereLayer("api").mayOnlyAccessLayers("jvm", "sched", "observe")
                .whereLayer("libraries").mayOnlyAccessLayers("jvm", "sched", "observe", "api")
                .ensureAllClassesAreContainedInArchitecture()
                .check(RUNTIME);
        // spotless:on
    }

    @Test
    void onlyTheJvmLayerUsesJdkInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.gosched.internal.jvm..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jdk.internal..", "sun..")
                .check(RUNTIME);
    }
}
