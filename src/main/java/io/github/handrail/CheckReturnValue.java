package io.github.handrail;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a result that must be used. Error Prone knows the annotation by its simple name. */
@Documented
@Target(ElementType.METHOD)
@interface CheckReturnValue {}
