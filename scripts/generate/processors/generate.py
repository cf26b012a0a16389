"""Writes the tables of classes and the manual's lists of them, from the installed transformers. See `traits.py`."""

import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path

import library
import outer
import transformers
from traits import TRAITS, Traits

ROOT = Path(__file__).parents[3]
# As in `pkg-template/configs/traits.ts`.
BASE_DEFAULTS = {
    "do_resize": True,
    "resample": 3,
    "default_to_square": True,
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "image_mean": [0.5] * 3,
    "image_std": [0.5] * 3,
}
CONSTANTS = {
    "IMAGENET.mean": transformers.image_utils.IMAGENET_DEFAULT_MEAN,
    "IMAGENET.std": transformers.image_utils.IMAGENET_DEFAULT_STD,
    "CLIP.mean": transformers.image_utils.OPENAI_CLIP_MEAN,
    "CLIP.std": transformers.image_utils.OPENAI_CLIP_STD,
}
# Its config names no class, and `fromTimm` reads that config.
TIMM = "TimmWrapperImageProcessor"


def find_traits(name: str, codes: dict[str, dict]) -> Traits | None:
    """The traits listed for the class, or for a class whose source is the same for each of its backends."""
    same = (traits for other, traits in TRAITS.items() if codes[name].items() <= codes.get(other, {}).items())
    return TRAITS.get(name, next(same, None))


def row_of(name: str, traits: Traits) -> dict:
    given, backends = library.defaults(name), library.backends(name)
    ignored = {backend: library.ignored_flags(cls) for backend, cls in backends.items()}
    ignores = next(iter(ignored.values()))
    assert set(ignores) <= set(ignored.get("pil", ignores)), f"the PIL class of {name} reads more than the other"
    off_by_default = {key: False for key in BASE_DEFAULTS if key.startswith("do_") and key not in ignores}
    defaults = {key: value for key, value in (off_by_default | given).items() if value != BASE_DEFAULTS.get(key)}
    measured = {
        "ignoredFlags": ignores,
        "pilIgnoredFlags": [flag for flag in ignored.get("pil", []) if flag not in ignores],
        "backend": next(iter(backends)) if len(backends) == 1 else None,
    }
    row = traits | {key: value for key, value in measured.items() if value}
    return row | {"defaults": defaults | traits.get("defaults", {})}


def literal(value: object) -> str:
    """TypeScript for a value."""
    for name, constant in CONSTANTS.items():
        if value == list(constant):
            return name
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key}: {literal(item)}" for key, item in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    return json.dumps(value).replace('"', "'")


def write_table(file: str, subject: str, imports: str, signature: str, rows: dict[str, dict]) -> None:
    lines = "".join(f"    {name}: {literal(row)},\n" for name, row in rows.items())
    (ROOT / "pkg-template/configs" / file).write_text(
        f"// The {subject} of transformers {transformers.__version__}, from `npm run processors`.\n"
        f"{imports}\n\n"
        "/** The table is built on each call, so that importing the module has no side effects. */\n"
        f"export function {signature} {{\n"
        f"  // prettier-ignore\n  return {{\n{lines}  }};\n}}\n"
    )


def outer_list(rows: dict[str, dict]) -> list[str]:
    def effects(row: dict) -> Iterator[str]:
        for kind, title in {"images": "pictures", "videos": "clips", "audio": "sound"}.items():
            settings = [f"`{key}: {literal(value)}`" for key, value in row.get(kind, {}).items()]
            if kind == "images":
                settings += [f"`{key}: {' * '.join(factors)}`" for key, factors in row.get("products", {}).items()]
            if settings:
                yield f"for {title}, {', '.join(settings)}"
        if "refusesAudio" in row:
            yield "refused"

    described = {name.removesuffix("Processor"): "; ".join(effects(row)) for name, row in rows.items()}
    items = [f"- `{name}`: {text}" for name, text in described.items() if text]
    return [
        "### Outer classes",
        "These change what their inner class does. Each name ends in `Processor`.",
        "\n".join(items),
    ]


def write_list(names: list[str], rows: dict[str, dict], outer_rows: dict[str, dict]) -> None:
    def paragraph(title: str, suffix: str, picked: list[str]) -> str:
        short = [f"`{name.removesuffix(suffix)}`" for name in picked]
        return textwrap.fill(f"**{title}** ({len(short)}): {', '.join(short)}.", 120)

    def is_one_spec(row: dict) -> bool:
        if "familyIf" in row:
            return not any(row["defaults"].get(key) for key in row["familyIf"])
        return "family" not in row

    parts = []
    for kind in ("Image", "Video"):
        suffix = f"{kind}Processor"
        found = [name for name in names if name.endswith(suffix)]
        known = [name for name in found if name in rows or name == TIMM]
        simple = [name for name in known if name == TIMM or is_one_spec(rows[name])]
        parts += [
            f"### {kind} processors",
            f"Of the {len(found)} in transformers {transformers.__version__}, {len(known)} are reproduced."
            f" Each name ends in `{suffix}`.",
            paragraph("One `Spec` by default, so `fromHuggingFace` takes them too", suffix, simple),
            paragraph("`HuggingFaceProcessor` only", suffix, [name for name in known if name not in simple]),
            paragraph("Refused", suffix, [name for name in found if name not in known]),
        ]
    page, start, end = ROOT / "docs/processors.md", "<!-- npm run processors -->", "<!-- end -->"
    listing = "\n\n".join([start, *parts, *outer_list(outer_rows), end])
    page.write_text(re.sub(f"{start}.*{end}", lambda _: listing, page.read_text(), flags=re.DOTALL))


transformers.logging.set_verbosity_error()
warnings.simplefilter("ignore")
names = library.names()
codes = {name: library.code(name) for name in names}
rows = {name: row_of(name, traits) for name in names if (traits := find_traits(name, codes)) is not None}
outer_rows = outer.rows()
write_table(
    "classes.ts",
    subject="classes",
    imports="import { CLIP, IMAGENET } from './presets.js';\nimport type { ClassTraits } from './traits.js';",
    signature="classes(): Record<string, ClassTraits>",
    rows=rows,
)
write_table(
    "outer-classes.ts",
    subject="outer classes",
    imports="import type { OuterTraits } from './outer-traits.js';",
    signature="outerClasses(): Record<string, OuterTraits>",
    rows=outer_rows,
)
write_list(names, rows, outer_rows)
print("Refused:", *(name for name in names if name not in rows and name != TIMM))
