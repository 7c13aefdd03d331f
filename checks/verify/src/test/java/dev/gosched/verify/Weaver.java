package dev.gosched.verify;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_VarHandle;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import dev.gosched.Go;
import dev.gosched.internal.queue.TimerHeap;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** Copies the runtime's classes to a directory, with every {@link Mutation} planted and the {@link Seams} in place. */
public final class Weaver {
    // Maven's system class loader, which is the default, cannot see the runtime.
    private static final ClassFile CLASS_FILE = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
            ClassHierarchyResolver.ofResourceParsing(Weaver.class.getClassLoader())));
    private static final ClassDesc MUTATION = ClassDesc.of(Mutation.class.getName());
    private static final ClassDesc SEAMS = ClassDesc.of(Seams.class.getName());
    private static final MethodTypeDesc INT_CAS =
            MethodTypeDesc.of(CD_boolean, CD_VarHandle, CD_Object, CD_int, CD_int);
    private static final Set<String> REROUTED = Set.of(
            "LockSupport.park",
            "LockSupport.parkNanos",
            "LockSupport.unpark",
            "Thread.isInterrupted",
            "Thread.isVirtual",
            "Backoff.pause",
            "Carrier.current",
            "Assembly.shared",
            "StackRoom.check");

    private final Set<Mutation> unplanted = EnumSet.allOf(Mutation.class);

    private Weaver() {}

    public static void main(String[] args) throws Exception {
        Path runtime = Path.of(
                Go.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path root = Files.isDirectory(runtime)
                ? runtime
                : FileSystems.newFileSystem(runtime).getPath("/");
        var weaver = new Weaver();
        try (Stream<Path> files = Files.walk(root.resolve("dev"))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                Path copy = Path.of(args[0], root.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.write(copy, weaver.weave(ClassFile.of().parse(file)));
            }
        }
        if (!weaver.unplanted.isEmpty()) {
            throw new IllegalStateException("the runtime no longer has the steps of " + weaver.unplanted);
        }
    }

    private byte[] weave(ClassModel model) {
        String type = model.thisClass().asSymbol().displayName();
        return CLASS_FILE.transformClass(model, (copy, member) -> {
            if (member instanceof MethodModel method) {
                String name = method.methodName().stringValue();
                copy.transformMethod(
                        method, MethodTransform.transformingCode((code, step) -> weave(type, name, code, step)));
            } else {
                copy.with(member);
            }
        });
    }

    private void weave(String type, String method, CodeBuilder code, CodeElement step) {
        for (Mutation mutation : Mutation.values()) {
            if (mutation.type.equals(type) && mutation.method.equals(method) && mutation.step.equals(nameOf(step))) {
                unplanted.remove(mutation);
                code.getstatic(MUTATION, "active", MUTATION).getstatic(MUTATION, mutation.name(), MUTATION);
                code.ifThenElse(Opcode.IF_ACMPEQ, broken -> breakStep(broken, step), sound -> sound.with(step));
                return;
            }
        }
        if (step instanceof InvokeInstruction call
                && REROUTED.contains(call.owner().asSymbol().displayName() + "." + nameOf(call))) {
            code.invokestatic(SEAMS, nameOf(call), withReceiver(call));
        } else {
            code.with(step);
        }
    }

    private static void breakStep(CodeBuilder code, CodeElement step) {
        if (step instanceof FieldInstruction) {
            code.pop().loadConstant(TimerHeap.NEVER);
        } else if (nameOf(step).equals("compareAndSet")) {
            code.invokestatic(SEAMS, "setBlindly", INT_CAS);
        } else {
            MethodTypeDesc call = withReceiver((InvokeInstruction) step);
            call.parameterList().reversed().forEach(parameter -> drop(code, parameter));
            if (call.returnType().equals(CD_boolean)) code.iconst_1();
        }
    }

    private static void drop(CodeBuilder code, ClassDesc type) {
        if (TypeKind.from(type).slotSize() == 2) code.pop2();
        else code.pop();
    }

    private static String nameOf(CodeElement step) {
        return switch (step) {
            case InvokeInstruction call -> call.name().stringValue();
            case FieldInstruction load
            when load.opcode() == Opcode.GETFIELD && load.typeSymbol().equals(CD_long) ->
                load.name().stringValue();
            default -> "";
        };
    }

    private static MethodTypeDesc withReceiver(InvokeInstruction call) {
        MethodTypeDesc type = call.typeSymbol();
        return call.opcode() == Opcode.INVOKESTATIC
                ? type
                : type.insertParameterTypes(0, call.owner().asSymbol());
    }
}
