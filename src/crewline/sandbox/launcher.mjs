// Runs one command with sandbox-runtime's library. launcher.py gives the arguments.
// Its `srt` command won't do: that can't leave the network open, and exits 0 if SIGTERM ends the command.
import { spawn } from "node:child_process";
import { rmSync, writeSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { pathToFileURL } from "node:url";

const options = JSON.parse(process.argv[2]);
let argv = process.argv.slice(3);

function leave(code) {
  for (const folder of options.remove) {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // Litter must not change the command's result.
    }
  }
  process.exit(code);
}

function fail(error) {
  writeSync(2, `sandbox-runtime: ${error.message}\n`);
  leave(1);
}

try {
  // The library puts placeholders for files such as .bashrc in the current folder, which git would see.
  const cwd = process.cwd();
  process.chdir(tmpdir());

  const { SandboxManager: manager } = await import(pathToFileURL(options.library));
  const env = { ...process.env };
  if (options.settings.network.allowedDomains) {
    await manager.initialize(options.settings);
    env.CREWLINE_PROXY_LOG_IN = `srt:${manager.getProxyAuthToken()}`;
    env.CREWLINE_PROXY_SOCKET = manager.getLinuxHttpSocketPath() ?? "";
  } else {
    manager.updateConfig(options.settings);
  }
  if (options.wraps) {
    const quoted = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    argv = ["/bin/sh", "-c", await manager.wrapWithSandbox(`exec ${quoted.join(" ")}`)];
  }

  const child = spawn(argv[0], argv.slice(1), { cwd, env, stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => leave(code ?? 128 + constants.signals[signal]));
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.removeAllListeners(signal); // the library's would close the proxy under a command that goes on
    process.on(signal, () => child.kill(signal));
  }
} catch (error) {
  fail(error);
}
