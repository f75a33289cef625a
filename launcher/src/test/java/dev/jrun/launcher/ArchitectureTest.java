package dev.jrun.launcher;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import dev.jrun.launcher.agent.plugin.HostQuery;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String LAUNCHER = "dev.jrun.launcher";
    private static final List<String> LAYERS =
            List.of("base", "plan", "net", "agent", "control", "diag", "cli", "ring");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.jrun");

    @Test
    void modulesUseOnlyThoseBelowThem() {
        slices().matching("dev.jrun.(*)..")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(resideInAPackage("dev.jrun.launcher.."), alwaysTrue())
                .ignoreDependency(resideInAPackage("dev.jrun.transport.."), resideInAPackage("dev.jrun.pmi.client"))
                .ignoreDependency(
                        resideInAnyPackage("dev.jrun.transport..", "dev.jrun.pmi..", "dev.jrun.scheduler.."),
                        resideInAPackage("dev.jrun.posix.."))
                .check(PRODUCT);
    }

    @Test
    void eachLayerUsesOnlyThoseBeforeIt() {
        LayeredArchitecture rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String layer : LAYERS) {
            rule = rule.layer(layer).definedBy(LAUNCHER + "." + layer + "..");
        }
        rule = rule.whereLayer(LAYERS.getFirst()).mayNotAccessAnyLayer();
        for (int i = 1; i < LAYERS.size(); i++) {
            rule = rule.whereLayer(LAYERS.get(i))
                    .mayOnlyAccessLayers(LAYERS.subList(0, i).toArray(String[]::new));
        }
        rule.check(PRODUCT);
    }

    @Test
    void onlyTheEntryPointsAreOutsideTheLayers() {
        var packages = new ArrayList<>(List.of(LAUNCHER));
        LAYERS.forEach(layer -> packages.add(LAUNCHER + "." + layer + ".."));
        classes()
                .that()
                .resideInAPackage(LAUNCHER + "..")
                .should()
                .resideInAnyPackage(packages.toArray(String[]::new))
                .check(PRODUCT);
    }

    @Test
    void everyQueryIsRegistered() {
        assertThat(PRODUCT.get(HostQuery.class).getAllSubclasses())
                .filteredOn(JavaClass::isRecord)
                .isNotEmpty()
                .allSatisfy(query -> assertThat(query.getAccessesToSelf())
                        .as(query.getName())
                        .anyMatch(access ->
                                access.getOriginOwner().getName().startsWith(BuiltInPlugins.class.getName())));
    }

    @Test
    void launcherPackagesFormNoCycle() {
        slices().matching("dev.jrun.(**)")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT.that(resideInAPackage(LAUNCHER + "..")));
    }

    @Test
    void noPackageHasMoreThan25Files() {
        assertThat(PRODUCT.stream()
                        .filter(type -> type.isTopLevelClass()
                                && !type.getModifiers().contains(JavaModifier.SYNTHETIC)
                                && type.getPackageName().startsWith(LAUNCHER))
                        .collect(groupingBy(JavaClass::getPackageName, counting())))
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(25));
    }

    @Test
    void foreignCallsStayInPackagesNamedForTheirLibrary() {
        // The transport runtime's own API is made of memory segments.
        confine("java.lang.foreign..", "..libc", "..libpmix", "dev.jrun.transport..");
        noClasses()
                .that()
                .resideOutsideOfPackages("..libc", "..libpmix", "..libucp", "..libibverbs")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class, SymbolLookup.class)
                .check(PRODUCT);
    }

    @Test
    void librariesStayAtTheirEdge() {
        confine("picocli..", "dev.jrun.launcher.cli..");
        confine("com.google.gson..", "dev.jrun.launcher.cli.dryrun", "dev.jrun.launcher.base.text");
        confine("com.jcraft.jsch..", "dev.jrun.scheduler.ssh.jsch");
        confine("org.apache.commons.exec..", "dev.jrun.scheduler..");
    }

    private static void confine(String library, String... packages) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(PRODUCT);
    }
}
