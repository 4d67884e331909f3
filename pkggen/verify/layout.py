"""Where a distribution keeps things, and what it always has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from posixpath import dirname

# glibc's and gcc's. Every system has them, and a linker adds them unasked.
RUNTIME = (
    *("ld-linux*.so.*", "ld64.so.*", "libc.so.6", "libm.so.6", "libmvec.so.1", "libdl.so.2"),
    *("libpthread.so.0", "librt.so.1", "libutil.so.1", "libresolv.so.2", "libanl.so.1"),
    *("libgcc_s.so.1", "libstdc++.so.6"),
)
# Every system has these, or at least every system on which a unit or a rule is ever run.
BASE_PROGRAMS = (
    *("sh", "bash", "env", "awk", "sed", "grep", "find", "kill", "true", "false", "test", "echo"),
    *("cat", "cp", "mv", "rm", "ln", "mkdir", "rmdir", "touch", "chmod", "chown", "chgrp"),
    *("install", "sleep", "nice", "ionice", "flock", "mount", "umount", "logger", "setsid"),
    *("systemctl", "systemd-*", "journalctl", "udevadm", "busctl", "modprobe", "ldconfig"),
)
# A package's files belong under /usr. These are for the administrator's, which override them.
OF_THE_ADMINISTRATOR = {
    "/etc/systemd/system": "/usr/lib/systemd/system",
    "/etc/systemd/user": "/usr/lib/systemd/user",
    "/etc/udev/rules.d": "/usr/lib/udev/rules.d",
    "/etc/tmpfiles.d": "/usr/lib/tmpfiles.d",
    "/etc/sysusers.d": "/usr/lib/sysusers.d",
    "/etc/dbus-1/system.d": "/usr/share/dbus-1/system.d",
    "/usr/lib/ruby/site_ruby": "/usr/lib/ruby/vendor_ruby",
    "/usr/share/perl5/site_perl": "/usr/share/perl5/vendor_perl",
}
_TEMPORARY, _OF_USERS = "is emptied at boot", "belongs to the machine's users"
# No distribution lets a package install into these.
FORBIDDEN = {
    **dict.fromkeys(("/tmp", "/run", "/dev", "/proc", "/sys"), _TEMPORARY),
    **dict.fromkeys(("/home", "/root", "/mnt", "/media", "/usr/local"), _OF_USERS),
    "/var/tmp": "is for temporary files",
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    libdirs: tuple[str, ...]  # the loader's own folders
    site_packages: str  # a glob
    licence: str  # a glob, with {name} for the package's name
    python_prefix: str  # makes a package's name of a PyPI name
    links: Mapping[str, str]  # folders that are links of the base system, with their targets
    unsearched: Mapping[str, str]  # globs for folders where nothing looks, with the right ones
    # The names that a dependency may have, if its name alone says that it brings this SONAME.
    names_for: Callable[[str], tuple[str, ...]]
    sysroots: tuple[str, ...] = ()  # where this machine keeps another machine's libraries
    prefix: str = "/usr"
    base: str = ""  # the package that every system has, with all that it depends on
    base_programs: tuple[str, ...] = ()  # those that every system has, beyond BASE_PROGRAMS
    backup_key: str = "backup"

    @property
    def libdir(self) -> str:
        """What steps know as $LIBDIR."""
        return self.libdirs[0] if self.prefix == "/usr" else f"{self.prefix}/lib"

    def under(self, prefix: str) -> "Layout":
        """For packages that install elsewhere. The loader still searches only its own folders."""
        site_packages = prefix + self.site_packages.removeprefix(self.prefix)
        return replace(self, prefix=prefix, site_packages=site_packages)

    def is_public(self, path: str) -> bool:
        """Whether any program can link to a library there. Others are private, or plug-ins."""
        return dirname(path) in (*self.libdirs, self.libdir)
