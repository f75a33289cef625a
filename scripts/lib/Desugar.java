import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Rewrites jrun's classes in DIRECTORY, whose dependencies must be on the class path, so that the JVM need generate no
 * classes for them. That takes a millisecond or more each time, and the AOT cache holds only the lambdas that its training
 * ran. A switch over types becomes the instanceof tests that it stands for, a record's equals and hashCode become plain
 * code, lambdas become {@link LambdaClasses}, and comparators are made by dev.jrun.posix.PlainComparators.
 *
 * <p>scripts/install runs it, and so does Maven's profile "checks", so that the unit tests run the code that ships.
 */
record Desugar(LambdaClasses lambdas, ClassModel owner) implements CodeTransform {
    private static final ClassDesc OBJECTS = ClassDesc.of("java.util.Objects");
    private static final ClassDesc COMPARATORS = ClassDesc.of("dev.jrun.posix.PlainComparators");
    private static final Set<String> PLAIN_COMPARATORS = methodsOfComparators();

    static void main(String[] arguments) throws IOException {
        Path directory = Path.of(arguments[0], "dev/jrun");
        if (!Files.isDirectory(directory)) {
            // The parent module has no classes.
            return;
        }
        var classFile = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL, ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader())));
        var lambdas = new LambdaClasses();
        try (var files = Files.find(directory, Integer.MAX_VALUE, (file, _) -> file.toString().endsWith(".class"))) {
            // In a fixed order, so that the same sources give the same image.
            for (Path file : files.sorted().toList()) {
                ClassModel owner = classFile.parse(file);
                if (owner.constantPool().bootstrapMethodCount() > 0) {
                    ClassTransform rewrite = ClassTransform.transformingMethodBodies(new Desugar(lambdas, owner))
                            .andThen(ClassTransform.endHandler(lambdas::addBridges));
                    Files.write(file, classFile.transformClass(owner, rewrite));
                }
            }
        }
        lambdas.writeTo(Path.of(arguments[0]), classFile);
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeDynamicInstruction call
                && call.bootstrapMethod().methodName().equals("typeSwitch")
                && call.bootstrapArgs().stream().allMatch(ClassDesc.class::isInstance)) {
            findCase(code, call.bootstrapArgs());
        } else if (element instanceof InvokeDynamicInstruction call
                && call.bootstrapMethod().owner().displayName().equals("ObjectMethods")
                && !call.name().equalsString("toString")) {
            // The arguments are the record, its components' names, and a getter for each component.
            var type = (ClassDesc) call.bootstrapArgs().getFirst();
            List<DirectMethodHandleDesc> fields = call.bootstrapArgs().stream()
                    .skip(2)
                    .map(DirectMethodHandleDesc.class::cast)
                    .toList();
            if (call.name().equalsString("equals")) {
                compare(code, type, fields);
            } else {
                hash(code, fields);
            }
        } else if (element instanceof InvokeDynamicInstruction call
                && call.bootstrapMethod().methodName().equals("metafactory")) {
            lambdas.replace(code, owner, call);
        } else if (element instanceof InvokeInstruction call && plainFormOf(call) instanceof MethodTypeDesc type) {
            code.invokestatic(COMPARATORS, call.name().stringValue(), type);
        } else {
            code.with(element);
        }
    }

    /** The type of the method of PlainComparators that does what this call does, or null if it has none. */
    private static MethodTypeDesc plainFormOf(InvokeInstruction call) {
        MethodTypeDesc type = call.opcode() == Opcode.INVOKESTATIC
                ? call.typeSymbol()
                : call.typeSymbol().insertParameterTypes(0, call.owner().asSymbol());
        return call.owner().name().equalsString("java/util/Comparator")
                        && PLAIN_COMPARATORS.contains(call.name().stringValue() + type.descriptorString())
                ? type
                : null;
    }

    /** None for a module that doesn't depend on posix, and is rewritten alone. */
    private static Set<String> methodsOfComparators() {
        try (var file = ClassLoader.getSystemResourceAsStream("dev/jrun/posix/PlainComparators.class")) {
            return file == null
                    ? Set.of()
                    : ClassFile.of().parse(file.readAllBytes()).methods().stream()
                            .map(method -> method.methodName().stringValue() + method.methodType().stringValue())
                            .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As SwitchBootstraps.typeSwitch: takes a value and the first case to try, and leaves the case, or -1 for null. */
    private static void findCase(CodeBuilder code, List<ConstantDesc> types) {
        int first = code.allocateLocal(TypeKind.INT);
        int value = code.allocateLocal(TypeKind.REFERENCE);
        Label end = code.newLabel();
        code.istore(first).astore(value);
        for (int index = 0; index < types.size(); index++) {
            Label next = code.newLabel();
            code.iload(first).loadConstant(index).if_icmpgt(next);
            code.aload(value).instanceOf((ClassDesc) types.get(index)).ifeq(next);
            code.loadConstant(index).goto_(end).labelBinding(next);
        }
        Label noCase = code.newLabel();
        code.aload(value).ifnonnull(noCase).iconst_m1().goto_(end);
        code.labelBinding(noCase).loadConstant(types.size()).labelBinding(end);
    }

    /** Takes a record and an object, and leaves whether they are equal. */
    private static void compare(CodeBuilder code, ClassDesc type, List<DirectMethodHandleDesc> fields) {
        int other = code.allocateLocal(TypeKind.REFERENCE);
        int own = code.allocateLocal(TypeKind.REFERENCE);
        Label equal = code.newLabel();
        Label unequal = code.newLabel();
        Label end = code.newLabel();
        code.astore(other).astore(own).aload(own).aload(other).if_acmpeq(equal);
        code.aload(other).instanceOf(type).ifeq(unequal);
        for (DirectMethodHandleDesc field : fields) {
            ClassDesc kind = read(code.aload(own), field);
            read(code.aload(other).checkcast(type), field);
            if (kind.isPrimitive()) {
                code.invokestatic(wrapperOf(kind), "compare", MethodTypeDesc.of(CD_int, kind, kind)).ifne(unequal);
            } else {
                code.invokestatic(OBJECTS, "equals", MethodTypeDesc.of(CD_boolean, kind, kind)).ifeq(unequal);
            }
        }
        code.labelBinding(equal).iconst_1().goto_(end).labelBinding(unequal).iconst_0().labelBinding(end);
    }

    /** Takes a record, and leaves the hash that ObjectMethods gives. */
    private static void hash(CodeBuilder code, List<DirectMethodHandleDesc> fields) {
        int own = code.allocateLocal(TypeKind.REFERENCE);
        code.astore(own).iconst_0();
        for (DirectMethodHandleDesc field : fields) {
            ClassDesc kind = read(code.bipush(31).imul().aload(own), field);
            code.invokestatic(kind.isPrimitive() ? wrapperOf(kind) : OBJECTS, "hashCode", MethodTypeDesc.of(CD_int, kind))
                    .iadd();
        }
    }

    /** Returns the field's type if it is primitive, and otherwise Object. */
    private static ClassDesc read(CodeBuilder code, DirectMethodHandleDesc field) {
        ClassDesc type = field.invocationType().returnType();
        code.getfield(field.owner(), field.methodName(), type);
        return type.isPrimitive() ? type : CD_Object;
    }

    static ClassDesc wrapperOf(ClassDesc primitive) {
        return MethodType.fromMethodDescriptorString("()" + primitive.descriptorString(), null)
                .wrap()
                .returnType()
                .describeConstable()
                .orElseThrow();
    }
}
