package dev.jrun.launcher;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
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
                        resideInAnyPackage("dev.jrun.transport..", "dev.jrun.pmi.."),
                        resideInAPackage("dev.jrun.posix.."))
                .check(PRODUCT);
    }

    @Test
    void launcherPackagesFormNoCycle() {
        slices().matching("dev.jrun.launcher.(*)..").should().beFreeOfCycles().check(PRODUCT);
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
        confine("picocli..", "dev.jrun.launcher.cli");
        confine("com.google.gson..", "dev.jrun.launcher.dryrun", "dev.jrun.launcher.json");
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
