/**
 * A small file store on Handrail's public API, to read and to copy. Start at {@link
 * io.github.handrail.example.FileStore}, or at {@link io.github.handrail.example.QuickStart} for a
 * single handler. {@link io.github.handrail.example.Main} runs the store as a demo, as a server, or
 * as a sweep alone.
 */
package io.github.handrail.example;
