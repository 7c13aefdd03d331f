package dev.gosched.testkit.internal.rewrite;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import dev.gosched.testkit.internal.run.Site;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Puts a hook before each instruction of one method that may concern another goroutine.
 *
 * <p>What it inserts has no branches and leaves the operand stack as it was. The method's stack map therefore stays true,
 * and no other class has to be read or loaded in order to rewrite this one.
 */
final class ProgramRewriter implements CodeTransform {
    private static final ClassFile FILES =
            ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

    // A longer method could outgrow the reach of its jumps. HotSpot compiles none so long either.
    private static final int MAX_CODE_BYTES = 8000;

    private static final Pattern JDK_CLASS = Pattern.compile("(java|javax|jdk|sun)/.*|\\[.*");

    /** The JDK's types through which a program can reach something that synchronises, or an unguarded collection. */
    private static final Pattern SHARED_JDK_TYPE = Pattern.compile("java/util/concurrent/.*"
            + "|java/util/\\w*(Collection|List|Set|Map|Queue|Deque|Iterator|Vector|Stack|Hashtable|Properties|Timer)"
            + "|java/lang/(Thread|Iterable|StringBuffer|AutoCloseable|Runnable|invoke/VarHandle)");

    private static final Set<String> STATIC_SWITCH_POINTS = Set.of(
            "java/lang/System.nanoTime",
            "java/lang/System.currentTimeMillis",
            "java/lang/Thread.interrupted",
            "java/lang/Thread.onSpinWait",
            "java/lang/Thread.sleep",
            "java/lang/Thread.startVirtualThread",
            "java/time/Instant.now",
            "java/util/concurrent/CompletableFuture.runAsync",
            "java/util/concurrent/CompletableFuture.supplyAsync",
            "java/util/concurrent/locks/LockSupport.park",
            "java/util/concurrent/locks/LockSupport.parkNanos",
            "java/util/concurrent/locks/LockSupport.parkUntil",
            "java/util/concurrent/locks/LockSupport.unpark");

    private final ClassModel type;
    private final MethodModel method;
    private final CodeAttribute original;
    private final Site.Source source;
    private int line;

    private ProgramRewriter(ClassModel type, MethodModel method, CodeAttribute original, Site.Source source) {
        this.type = type;
        this.method = method;
        this.original = original;
        this.source = source;
    }

    static byte[] rewrite(byte[] bytes, boolean underTest) {
        ClassModel type = FILES.parse(bytes);
        if (type.majorVersion() < ClassFile.JAVA_5_VERSION) return bytes; // it cannot name a class as a constant
        String file = type.findAttribute(Attributes.sourceFile())
                .map(attribute -> attribute.sourceFile().stringValue())
                .orElse(type.thisClass().asInternalName());
        Site.Source source = new Site.Source(file, underTest);
        return FILES.transformClass(type, (builder, element) -> {
            if (element instanceof MethodModel method
                    && method.code().orElse(null) instanceof CodeAttribute code
                    && code.codeLength() <= MAX_CODE_BYTES
                    && !method.methodName().equalsString(CLASS_INIT_NAME)) {
                builder.transformMethod(
                        method, MethodTransform.transformingCode(new ProgramRewriter(type, method, code, source)));
            } else {
                builder.with(element);
            }
        });
    }

    @Override
    public void atStart(CodeBuilder code) {
        if (!method.flags().has(AccessFlag.SYNCHRONIZED)) return;
        line = original.findAttribute(Attributes.lineNumberTable())
                .flatMap(table -> table.lineNumbers().stream().findFirst())
                .map(first -> first.lineNumber())
                .orElse(0);
        if (line > 0) code.lineNumber(line);
        if (method.flags().has(AccessFlag.STATIC)) code.ldc(type.thisClass());
        else code.aload(0);
        hook(code, "entered", Site.of(source, line, "synchronized"));
    }

    @Override
    public void atEnd(CodeBuilder code) {
        original.findAttribute(Attributes.stackMapTable())
                .ifPresent(frames -> code.with(StackMapTableAttribute.of(frames.entries())));
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        switch (element) {
            case InvokeInstruction call -> {
                rewriteCall(code, call);
                return;
            }
            case InvokeDynamicInstruction dynamic -> {
                rewriteMethodReference(code, dynamic);
                return;
            }
            case StackMapTableAttribute _ -> {
                return;
            }
            case LineNumber number -> line = number.line();
            case FieldInstruction access -> beforeField(code, access);
            case ArrayLoadInstruction _
            when source.underTest() -> hook(code, "element", Site.ofAccess(source, line, false, "", "an array"));
            case ArrayStoreInstruction _
            when source.underTest() -> hook(code, "element", Site.ofAccess(source, line, true, "", "an array"));
            case MonitorInstruction monitor
            when monitor.opcode() == Opcode.MONITORENTER ->
                hook(code.dup(), "enter", Site.of(source, line, "synchronized"));
            default -> {}
        }
        code.with(element);
    }

    private void beforeField(CodeBuilder code, FieldInstruction access) {
        String owner = access.owner().asInternalName();
        if (JDK_CLASS.matcher(owner).matches() || isKnownNotToMatter(access)) return;
        boolean writes = access.opcode() == Opcode.PUTFIELD || access.opcode() == Opcode.PUTSTATIC;
        hook(
                code.ldc(access.owner()),
                "field",
                Site.ofAccess(source, line, writes, owner, access.name().stringValue()));
    }

    private boolean isKnownNotToMatter(FieldInstruction access) {
        if (!access.owner().equals(type.thisClass())) return false;
        for (FieldModel field : type.fields()) {
            if (!field.fieldName().equals(access.name())) continue;
            return field.flags().has(AccessFlag.FINAL)
                    || !(source.underTest() || field.flags().has(AccessFlag.VOLATILE));
        }
        return false;
    }

    private void rewriteCall(CodeBuilder code, InvokeInstruction call) {
        String owner = call.owner().asInternalName();
        String name = call.name().stringValue();
        String replacement = Replacements.of(call);
        boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
        if (isStatic && STATIC_SWITCH_POINTS.contains(owner + "." + name)) {
            hook(code, "point", siteOf(call));
        } else if (isStatic ? owner.equals("java/lang/Thread") && name.equals("yield") : replacement != null) {
            hook(code, "note", siteOf(call));
        } else if (name.equals(INIT_NAME) || isKnownNotToMatter(call)) {
            // No hook is needed.
        } else if (isStatic) {
            if (!JDK_CLASS.matcher(owner).matches()) hook(code.aconst_null().ldc(call.owner()), "callIn", siteOf(call));
        } else if (!JDK_CLASS.matcher(owner).matches()
                || SHARED_JDK_TYPE.matcher(owner).matches()) {
            showReceiver(code, call);
        }
        if (replacement != null) Bridge.call(code, replacement);
        else code.with(call);
    }

    /** Whether the call can reach only a method of this class that is not synchronized. */
    private boolean isKnownNotToMatter(InvokeInstruction call) {
        if (!call.owner().equals(type.thisClass())) return false;
        for (MethodModel target : type.methods()) {
            if (!target.methodName().equals(call.name()) || !target.methodType().equals(call.type())) continue;
            int bound = ClassFile.ACC_STATIC | ClassFile.ACC_PRIVATE | ClassFile.ACC_FINAL;
            boolean isBound =
                    (target.flags().flagsMask() & bound) != 0 || type.flags().has(AccessFlag.FINAL);
            return isBound && !target.flags().has(AccessFlag.SYNCHRONIZED);
        }
        return false;
    }

    /** The receiver lies beneath the arguments, which wait in spare local variables meanwhile. */
    private void showReceiver(CodeBuilder code, InvokeInstruction call) {
        List<ClassDesc> parameters = call.typeSymbol().parameterList();
        int slot = original.maxLocals();
        for (ClassDesc parameter : parameters.reversed()) {
            code.storeLocal(TypeKind.from(parameter), slot);
            slot += TypeKind.from(parameter).slotSize();
        }
        if (call.opcode() == Opcode.INVOKESPECIAL) hook(code.dup().ldc(call.owner()), "callIn", siteOf(call));
        else hook(code.dup(), "call", siteOf(call));
        for (ClassDesc parameter : parameters) {
            TypeKind kind = TypeKind.from(parameter);
            slot -= kind.slotSize();
            code.loadLocal(kind, slot);
            if (kind == TypeKind.REFERENCE)
                code.aconst_null().astore(slot); // or the variable would keep its object alive
        }
    }

    /** A reference such as {@code System::nanoTime} is called from a class that no agent sees. */
    private static void rewriteMethodReference(CodeBuilder code, InvokeDynamicInstruction dynamic) {
        if (dynamic.invokedynamic()
                        .bootstrap()
                        .bootstrapMethod()
                        .reference()
                        .name()
                        .equalsString("metafactory")
                && dynamic.bootstrapArgs().get(1) instanceof DirectMethodHandleDesc target) {
            String descriptor = target.owner().descriptorString();
            String hook = Replacements.ofStatic(descriptor.substring(1, descriptor.length() - 1), target.methodName());
            if (hook != null) {
                ConstantDesc[] arguments = dynamic.bootstrapArgs().toArray(ConstantDesc[]::new);
                arguments[1] = Bridge.handle(hook);
                code.invokedynamic(DynamicCallSiteDesc.of(
                        dynamic.bootstrapMethod(), dynamic.name().stringValue(), dynamic.typeSymbol(), arguments));
                return;
            }
        }
        code.with(dynamic);
    }

    private int siteOf(InvokeInstruction call) {
        return Site.ofCall(
                source,
                line,
                call.owner().asInternalName(),
                call.name().stringValue(),
                call.type().stringValue());
    }

    private static void hook(CodeBuilder code, String name, int site) {
        Bridge.call(code.loadConstant(site), name);
    }
}
