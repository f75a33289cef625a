import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.util.List;

/**
 * Turns each switch over types into the instanceof tests that it stands for. The JVM would generate a class for it on
 * first use, at 2 ms each, and the AOT cache can't hold those.
 */
final class PlainSwitches implements CodeTransform {
    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeDynamicInstruction call
                && call.bootstrapMethod().methodName().equals("typeSwitch")
                && call.bootstrapArgs().stream().allMatch(ClassDesc.class::isInstance)) {
            findCase(code, call.bootstrapArgs());
        } else {
            code.with(element);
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
}
