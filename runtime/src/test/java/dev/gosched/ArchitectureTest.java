package dev.gosched;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.wait.WaitLock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The layout that docs/design.md describes. */
@Tag("once")
class ArchitectureTest {
    private static final JavaClasses RUNTIME = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.gosched");

    private static final List<String> LAYERS = Stream.of(
                    "internal.jvm..",
                    "internal.os",
                    "internal.queue",
                    "internal.group",
                    "internal.sched",
                    "internal.wait",
                    "internal.scope",
                    "internal.netpoll",
                    "internal.preempt..",
                    "internal.adopt",
                    "internal.text",
                    "diag",
                    "internal.observe..",
                    "internal",
                    "",
                    "sync",
                    "agent")
            .map(name -> name.isEmpty() ? "dev.gosched" : "dev.gosched." + name)
            .toList();

    @Test
    void eachLayerUsesOnlyThoseBeforeIt() {
        noClasses()
                .should()
                .resideOutsideOfPackages(LAYERS.toArray(String[]::new))
                .check(RUNTIME);
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            String[] later = LAYERS.subList(i + 1, LAYERS.size()).toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(LAYERS.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(later)
                    .check(RUNTIME);
        }
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(RUNTIME);
    }

    @Test
    void onlyTheTwoLowestLayersUseJdkInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal.jvm..", "..internal.os")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jdk.internal..", "sun..")
                .check(RUNTIME);
    }

    @Test
    void theQueuesKnowNoThreadOfOurs() {
        noClasses()
                .that()
                .resideInAPackage("..internal.queue")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..jvm.threads")
                .check(RUNTIME);
    }

    @Test
    void onlyTheWaitLockLeavesAGateByHand() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(WaitLock.class)
                .should()
                .callMethod(Machine.class, "exit")
                .check(RUNTIME);
    }

    @Test
    void noInternalPackageHasMoreThanTwoDozenFiles() {
        Map<String, Long> files = RUNTIME.stream()
                .filter(type -> type.isTopLevelClass() && type.getPackageName().contains(".internal"))
                .collect(groupingBy(JavaClass::getPackageName, counting()));
        assertThat(files)
                .isNotEmpty()
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(24));
    }

    @Test
    void noCycleHasMoreThanADozenClasses() {
        Map<String, Set<String>> reaches = new HashMap<>();
        for (JavaClass type : RUNTIME) {
            Set<String> uses = reaches.computeIfAbsent(outermost(type), _ -> new HashSet<>());
            type.getDirectDependenciesFromSelf()
                    .forEach(use -> uses.add(outermost(use.getTargetClass().getBaseComponentType())));
        }
        reaches.forEach((via, beyond) -> {
            for (Set<String> reached : reaches.values()) {
                if (reached.contains(via)) reached.addAll(beyond);
            }
        });
        reaches.forEach((type, reached) -> assertThat(reached.stream()
                        .filter(other -> reaches.getOrDefault(other, Set.of()).contains(type)))
                .hasSizeLessThanOrEqualTo(12));
    }

    private static String outermost(JavaClass type) {
        return type.getName().replaceAll("\\$.*", "");
    }
}
