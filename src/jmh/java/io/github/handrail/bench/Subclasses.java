package io.github.handrail.bench;

import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.Type;

/** Defines empty concrete subclasses. Calling a method that stayed abstract is an error. */
final class Subclasses {
  private static final AtomicInteger DEFINED = new AtomicInteger();

  private Subclasses() {}

  static <T> T instantiate(Class<T> base) {
    return instantiate(base, null);
  }

  /** Returns an instance of a new class that extends {@code base<typeArgument>}. */
  static <T> T instantiate(Class<T> base, Class<?> typeArgument) {
    String parent = Type.getInternalName(base);
    String signature =
        typeArgument == null ? null : "L" + parent + "<" + Type.getDescriptor(typeArgument) + ">;";
    var writer = new ClassWriter(0);
    String name = parent + DEFINED.incrementAndGet();
    writer.visit(Opcodes.V17, Opcodes.ACC_FINAL, name, signature, parent, null);
    MethodVisitor constructor = writer.visitMethod(0, "<init>", "()V", null, null);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", "()V", false);
    constructor.visitInsn(Opcodes.RETURN);
    constructor.visitMaxs(1, 1);
    try {
      Class<?> type = MethodHandles.lookup().defineClass(writer.toByteArray());
      return base.cast(type.getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot subclass " + base, e);
    }
  }
}
