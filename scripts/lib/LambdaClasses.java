import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.constant.ConstantDescs.CD_Character;
import static java.lang.constant.ConstantDescs.CD_Number;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_char;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns lambdas and method references into ordinary classes, for {@link Desugar}. Those of one package that have the same
 * interface and capture alike share a class, which picks one by its number. Each becomes a static method of the class that
 * had it, since only that class may call its private methods.
 */
final class LambdaClasses {
    private final Map<Shape, Shared> shared = new LinkedHashMap<>();
    private final Map<String, Integer> countByPackage = new LinkedHashMap<>();

    /** The lambdas of the class that is being rewritten. */
    private final List<Site> pending = new ArrayList<>();

    /** {@code factory} takes the captured values, with each reference as an Object, and returns the interface. */
    private record Shape(String packageName, MethodTypeDesc factory, String methodName, MethodTypeDesc method) {
        MethodTypeDesc bridge() {
            return method.insertParameterTypes(0, factory.parameterArray());
        }

        MethodTypeDesc numbered() {
            return factory.insertParameterTypes(factory.parameterCount(), CD_int);
        }
    }

    private record Shared(ClassDesc type, List<Site> sites) {}

    private record Site(Shape shape, ClassModel owner, String bridgeName, InvokeDynamicInstruction call) {
        boolean inInterface() {
            return owner.flags().has(AccessFlag.INTERFACE);
        }
    }

    /** Writes what takes the place of the call. */
    void replace(CodeBuilder code, ClassModel owner, InvokeDynamicInstruction call) {
        MethodTypeDesc factory = call.typeSymbol();
        for (int i = 0; i < factory.parameterCount(); i++) {
            factory = factory.parameterType(i).isPrimitive() ? factory : factory.changeParameterType(i, CD_Object);
        }
        String packageName = owner.thisClass().asSymbol().packageName();
        var shape = new Shape(packageName, factory, call.name().stringValue(), (MethodTypeDesc) call.bootstrapArgs().get(0));
        Shared target = shared.computeIfAbsent(shape, _ -> new Shared(
                ClassDesc.of(packageName, "Lambdas$" + countByPackage.merge(packageName, 1, Integer::sum)), new ArrayList<>()));
        var site = new Site(shape, owner, "lambda$bridge$" + pending.size(), call);
        code.loadConstant(target.sites().size()).invokestatic(target.type(), "of", shape.numbered());
        target.sites().add(site);
        pending.add(site);
    }

    /** At the end of each class that is rewritten. */
    void addBridges(ClassBuilder owner) {
        for (Site site : pending) {
            int flags = ACC_STATIC | ACC_SYNTHETIC | (site.inInterface() ? ACC_PUBLIC : 0);
            owner.withMethodBody(site.bridgeName(), site.shape().bridge(), flags, code -> bridge(code, site));
        }
        pending.clear();
    }

    private static void bridge(CodeBuilder code, Site site) {
        var target = (DirectMethodHandleDesc) site.call().bootstrapArgs().get(1);
        MethodTypeDesc declared = site.shape().bridge();
        MethodTypeDesc actual = ((MethodTypeDesc) site.call().bootstrapArgs().get(2))
                .insertParameterTypes(0, site.call().typeSymbol().parameterArray());
        MethodTypeDesc wanted = target.invocationType();
        if (target.kind() == DirectMethodHandleDesc.Kind.CONSTRUCTOR) {
            code.new_(target.owner()).dup();
        }
        for (int i = 0; i < declared.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(declared.parameterType(i)), code.parameterSlot(i));
            if (!declared.parameterType(i).equals(actual.parameterType(i))) {
                code.checkcast(actual.parameterType(i));
            }
            convert(code, actual.parameterType(i), wanted.parameterType(i));
        }
        Opcode opcode = switch (target.kind()) {
            case STATIC, INTERFACE_STATIC -> Opcode.INVOKESTATIC;
            case VIRTUAL -> Opcode.INVOKEVIRTUAL;
            case INTERFACE_VIRTUAL -> Opcode.INVOKEINTERFACE;
            default -> Opcode.INVOKESPECIAL;
        };
        code.invoke(opcode, target.owner(), target.methodName(), MethodTypeDesc.ofDescriptor(target.lookupDescriptor()), target.isOwnerInterface());
        if (!declared.returnType().equals(CD_void)) {
            convert(code, wanted.returnType(), declared.returnType());
        }
        code.return_(TypeKind.from(declared.returnType()));
    }

    /** Casts, boxes, unboxes or widens, as LambdaMetafactory would. */
    private static void convert(CodeBuilder code, ClassDesc from, ClassDesc to) {
        if (from.isPrimitive() && to.isPrimitive()) {
            code.conversion(TypeKind.from(from), TypeKind.from(to));
        } else if (from.isPrimitive()) {
            code.invokestatic(Desugar.wrapperOf(from), "valueOf", MethodTypeDesc.of(Desugar.wrapperOf(from), from));
        } else if (to.isPrimitive()) {
            ClassDesc held = from.equals(CD_Character) ? CD_char : to;
            ClassDesc box = held.equals(CD_boolean) || held.equals(CD_char) ? Desugar.wrapperOf(held) : CD_Number;
            code.checkcast(box).invokevirtual(box, held.displayName() + "Value", MethodTypeDesc.of(held));
            convert(code, held, to);
        } else if (!from.equals(to) && !to.equals(CD_Object)) {
            code.checkcast(to);
        }
    }

    /** Once all classes have been rewritten. */
    void writeTo(Path root, ClassFile classFile) throws IOException {
        for (var entry : shared.entrySet()) {
            ClassDesc type = entry.getValue().type();
            Files.write(
                    root.resolve(type.packageName().replace('.', '/'), type.displayName() + ".class"),
                    classFile.build(type, builder -> build(builder, entry.getKey(), entry.getValue())));
        }
    }

    private static void build(ClassBuilder builder, Shape shape, Shared shared) {
        ClassDesc type = shared.type();
        MethodTypeDesc constructor = shape.numbered().changeReturnType(CD_void);
        List<ClassDesc> fields = constructor.parameterList();
        builder.withFlags(ACC_FINAL | ACC_SYNTHETIC).withInterfaceSymbols(shape.factory().returnType());
        for (int i = 0; i < fields.size(); i++) {
            builder.withField("f" + i, fields.get(i), ACC_FINAL);
        }
        builder.withMethodBody(INIT_NAME, constructor, 0, code -> {
            code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void);
            for (int i = 0; i < fields.size(); i++) {
                code.aload(0).loadLocal(TypeKind.from(fields.get(i)), code.parameterSlot(i));
                code.putfield(type, "f" + i, fields.get(i));
            }
            code.return_();
        });
        if (fields.size() == 1) {
            addConstants(builder, shape, shared, constructor);
        } else {
            builder.withMethodBody("of", shape.numbered(), ACC_STATIC, code -> {
                loadParameters(code.new_(type).dup(), constructor);
                code.invokespecial(type, INIT_NAME, constructor).areturn();
            });
        }
        builder.withMethodBody(shape.methodName(), shape.method(), ACC_PUBLIC, code -> dispatch(code, shape, shared));
    }

    /** A lambda that captures nothing allocates nothing. */
    private static void addConstants(ClassBuilder builder, Shape shape, Shared shared, MethodTypeDesc constructor) {
        ClassDesc type = shared.type();
        builder.withField("ALL", type.arrayType(), ACC_STATIC | ACC_FINAL);
        builder.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> {
            code.loadConstant(shared.sites().size()).anewarray(type);
            for (int number = 0; number < shared.sites().size(); number++) {
                code.dup().loadConstant(number).new_(type).dup().loadConstant(number);
                code.invokespecial(type, INIT_NAME, constructor).aastore();
            }
            code.putstatic(type, "ALL", type.arrayType()).return_();
        });
        builder.withMethodBody("of", shape.numbered(), ACC_STATIC, code -> code.getstatic(type, "ALL", type.arrayType()).iload(0).aaload().areturn());
    }

    private static void dispatch(CodeBuilder code, Shape shape, Shared shared) {
        List<ClassDesc> captured = shape.factory().parameterList();
        for (int i = 0; i < captured.size(); i++) {
            code.aload(0).getfield(shared.type(), "f" + i, captured.get(i));
        }
        loadParameters(code, shape.method());
        var cases = new ArrayList<SwitchCase>();
        shared.sites().forEach(_ -> cases.add(SwitchCase.of(cases.size(), code.newLabel())));
        code.aload(0).getfield(shared.type(), "f" + captured.size(), CD_int);
        code.tableswitch(cases.getFirst().target(), cases);
        for (SwitchCase each : cases) {
            Site site = shared.sites().get(each.caseValue());
            code.labelBinding(each.target());
            code.invokestatic(site.owner().thisClass().asSymbol(), site.bridgeName(), shape.bridge(), site.inInterface());
            code.return_(TypeKind.from(shape.method().returnType()));
        }
    }

    private static void loadParameters(CodeBuilder code, MethodTypeDesc method) {
        for (int i = 0; i < method.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(method.parameterType(i)), code.parameterSlot(i));
        }
    }
}
