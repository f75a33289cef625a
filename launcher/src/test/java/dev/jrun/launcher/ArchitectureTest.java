package dev.jrun.launcher;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.jrun");

    @Test
    void onlyTheLauncherUsesOtherModules() {
        slices().matching("dev.jrun.(*)..")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(resideInAPackage("dev.jrun.launcher.."), alwaysTrue())
                .check(PRODUCT);
    }

    @Test
    void launcherPackagesFormNoCycle() {
        slices().matching("dev.jrun.launcher.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void foreignCallsStayInPackagesNamedForTheirLibrary() {
        confine("java.lang.foreign..", "..libc", "..libpmix");
    }

    @Test
    void librariesStayAtTheirEdge() {
        confine("picocli..", "dev.jrun.launcher.cli");
        confine("com.google.gson..", "dev.jrun.launcher.dryrun");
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
