package dev.gosched.internal.jvm.sockets;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.gosched.internal.jvm.Jdk;
import java.io.FileDescriptor;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sees the reads and closes of every {@code Socket} and {@code SocketChannel}. The JDK's pollers know only a descriptor's
 * number, which the next socket may reuse, so they must register it for each wait. With this the netpoller need not.
 */
public final class SocketHook {
    /** Called on whichever thread uses the socket. Reads of one socket never overlap, nor does its close. */
    public interface Sockets {
        void reading(int fd);

        void closing(int fd);
    }

    private static final Class<?> DISPATCHER = Jdk.type("sun.nio.ch.SocketDispatcher");
    private static final long DESCRIPTOR = Jdk.offset(FileDescriptor.class, "fd");

    private static final String NAME = "sun.nio.ch.SocketDispatcherOfGosched";
    private static final ClassDesc PARENT = ClassDesc.of(DISPATCHER.getName());
    private static final ClassDesc CONSUMER = ClassDesc.of(Consumer.class.getName());

    private SocketHook() {}

    /** Call this only at start-up, on Linux. Compiled code would keep using the constants that it replaces. */
    public static void install(Sockets sockets) {
        byte[] code = ClassFile.of().build(ClassDesc.of(NAME), new Dispatcher());
        Object dispatcher = Jdk.hiddenInstance(DISPATCHER, NAME, code, null);
        UNSAFE.putReference(dispatcher, Jdk.offset(dispatcher.getClass(), "read"), new Notice(sockets, false));
        UNSAFE.putReference(dispatcher, Jdk.offset(dispatcher.getClass(), "close"), new Notice(sockets, true));
        Jdk.replaceStaticField(Jdk.type("sun.nio.ch.NioSocketImpl"), "nd", dispatcher);
        Jdk.replaceStaticField(Jdk.type("sun.nio.ch.SocketChannelImpl"), "nd", dispatcher);
    }

    private static Method declared(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return owner.getDeclaredMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw Jdk.lacks(owner.getName() + "." + name, e);
        }
    }

    private record Notice(Sockets sockets, boolean isClose) implements Consumer<FileDescriptor> {
        @Override
        public void accept(FileDescriptor socket) {
            int fd = UNSAFE.getInt(socket, DESCRIPTOR);
            if (isClose) sockets.closing(fd);
            else sockets.reading(fd);
        }
    }

    /**
     * Writes a subclass of the JDK's dispatcher. Every program under the agent waits for this, so it does without the
     * lambdas and method handles of {@link Subclass}, for which the JVM would generate a dozen classes.
     */
    private static final class Dispatcher implements Consumer<ClassBuilder> {
        @Override
        public void accept(ClassBuilder type) {
            type.withSuperclass(PARENT).withFlags(ClassFile.ACC_FINAL);
            Method read = declared(DISPATCHER, "read", FileDescriptor.class, long.class, int.class);
            Method close = declared(DISPATCHER.getSuperclass(), "close", FileDescriptor.class);
            for (Method method : List.of(read, close)) {
                MethodTypeDesc signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .describeConstable()
                        .orElseThrow();
                type.withField(method.getName(), CONSUMER, ClassFile.ACC_FINAL);
                type.withMethodBody(method.getName(), signature, 0, new NoticeFirst(method.getName(), signature));
            }
        }
    }

    /** Writes a method that passes its socket to the consumer in the field of the same name, and then calls super. */
    private record NoticeFirst(String name, MethodTypeDesc signature) implements Consumer<CodeBuilder> {
        @Override
        public void accept(CodeBuilder code) {
            code.aload(0).getfield(ClassDesc.of(NAME), name, CONSUMER).aload(1);
            code.invokeinterface(CONSUMER, "accept", MethodTypeDesc.of(CD_void, CD_Object));
            code.aload(0);
            for (int i = 0; i < signature.parameterCount(); i++) {
                code.loadLocal(TypeKind.from(signature.parameterType(i)), code.parameterSlot(i));
            }
            code.invokespecial(PARENT, name, signature).return_(TypeKind.from(signature.returnType()));
        }
    }
}
