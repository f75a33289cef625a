/**
 * The built-in ssh client: JSch, guided by OpenSSH's own files. Its calls block, and its strings hold real characters.
 */
@NullMarked
package dev.jrun.scheduler.ssh.jsch;

import org.jspecify.annotations.NullMarked;
