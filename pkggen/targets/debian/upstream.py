"""The files that describe upstream: copyright, watch and README.source."""

import re

from pkggen.plan.output import Plan
from pkggen.targets.debian import layout
from pkggen.targets.debian.deb822 import folded, stanzas
from pkggen.targets.debian.keys import OutputKeys
from pkggen.targets.debian.names import architecture
from pkggen.targets.templating import render_template

_FORMAT = "https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/"
# The files of /usr/share/common-licenses, by how SPDX's names for them start.
_COMMON = {
    **{name: name for name in ("Apache-2.0", "CC0-1.0", "GFDL-1.2", "GFDL-1.3")},
    **{name: name for name in ("LGPL-2.1", "MPL-1.1", "MPL-2.0")},
    **{f"{name}.0": name for name in ("GPL-1", "GPL-2", "GPL-3", "LGPL-2", "LGPL-3")},
}
_RELEASE = r"(\d[\d.]*(?:-?(?:rc|alpha|beta|a|b)\.?\d+)?)"


def copyright_file(plan: Plan) -> str:
    keys = plan.table(OutputKeys)
    # One stanza covers every package's files. Its comma binds less tightly than an "or" does.
    licenses = ", and ".join(dict.fromkeys(p.license for p in plan.packages if p.license))
    name = re.sub(r"\b(AND|OR|WITH)\b", lambda word: word[0].lower(), licenses) or "unknown"
    holders = keys.copyright or [f"the authors of {plan.recipe}"]
    paragraphs = [*filter(None, [keys.license_text])] + [
        f"On Debian systems the full text of {spdx} is in\n/usr/share/common-licenses/{file}."
        for spdx, file in _COMMON.items()
        if re.search(rf"(?<![\w-]){re.escape(spdx)}", licenses)
    ]
    return stanzas(
        {
            "Format": _FORMAT,
            "Upstream-Name": plan.recipe,
            "Upstream-Contact": plan.homepage,
            "Source": plan.upstream.git or plan.source.url,
            "Comment": folded(
                "This describes the project's own files. What it bundles or downloads,",
                ["and each additional source, states its own terms."],
            ),
        },
        {
            "Files": "*",
            "Copyright": folded("", ["\n".join(holder.rstrip("\n") for holder in holders)]),
            "License": folded(name, paragraphs or ["The full text is in the upstream source."]),
        },
    )


def watch(plan: Plan) -> str:
    """Empty where the recipe does not say where releases are tagged."""
    before, placeholder, after = plan.upstream.tag.partition("{version}")
    if not (plan.upstream.git and placeholder):
        return ""
    tag = _perl_literal(before) + _RELEASE + _perl_literal(after)
    return render_template(
        "debian/watch.j2", {"url": plan.upstream.git, "tag": tag}, plan.templates
    )


def _perl_literal(text: str) -> str:
    """For a pattern in a file where spaces separate, and a slash or @ means more."""
    special = re.compile(r"[^\w/-]", re.ASCII)
    return special.sub(lambda m: r"\." if m[0] == "." else f"\\x{{{ord(m[0]):x}}}", text)


def readme(plan: Plan) -> str:
    keys = plan.table(OutputKeys)
    values = {
        "name": plan.name,
        "version": str(plan.version),
        "output": plan.output,
        "architecture": architecture(plan),
        "architectures": [architecture(each) for each in plan.per_machine],
        "tree": layout.tree_name(plan),
        "orig": layout.orig_name(plan),
        "repacked": layout.is_repacked(plan),
        "extras": [layout.file_name(source) for source in layout.extras(plan)],
        "extras_name": layout.extras_name(plan),
        "extras_folder": layout.extras_folder(plan),
        "work": layout.WORK,
        "bazel": plan.uses_bazel,
        "python": keys.python,
        "notes": [note.strip("\n") for note in keys.notes],
    }
    return render_template("debian/README.source.j2", values, plan.templates)
