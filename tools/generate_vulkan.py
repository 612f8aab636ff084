"""Write vkrunner/registry/tables/*.json from Khronos's vk.xml and from glslang's list of extensions."""

import argparse
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

TABLES = Path(__file__).resolve().parent.parent / "vkrunner" / "registry" / "tables"
ENUMS = [
    "VkBlendFactor",
    "VkBlendOp",
    "VkBorderColor",
    "VkColorComponentFlagBits",
    "VkCompareOp",
    "VkCullModeFlagBits",
    "VkFilter",
    "VkFrontFace",
    "VkLogicOp",
    "VkPolygonMode",
    "VkPrimitiveTopology",
    "VkResult",
    "VkSamplerAddressMode",
    "VkSamplerMipmapMode",
    "VkShaderStageFlagBits",
    "VkStencilOp",
    "VkSubgroupFeatureFlagBits",
]

Table = dict[str, Any]


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def providers(registry: Element) -> list[tuple[str, Element]]:
    """Core versions and extensions, by name."""
    versions = [
        ("VK_VERSION_" + version.attrib["number"].replace(".", "_"), version)
        for version in registry.findall("feature")
        if for_vulkan(version)
    ]
    extensions = registry.findall("extensions/extension")
    return versions + [(e.attrib["name"], e) for e in extensions if for_vulkan(e, "supported")]


def enum_values(registry: Element) -> dict[str, dict[str, int]]:
    """The enumerants of each type, with those that versions and extensions add to it."""
    members = [
        (group.attrib["name"], e, "") for group in registry.findall("enums") for e in group.iter("enum")
    ]
    for _, provider in providers(registry):
        added = provider.findall("require/enum[@extends]")
        members += [(e.attrib["extends"], e, provider.get("number", "")) for e in added if for_vulkan(e)]
    values: dict[str, dict[str, int]] = defaultdict(dict)
    for kind, member, extension in members:
        name = member.attrib["name"]
        if "offset" in member.attrib:
            # Each extension owns a thousand values, from a billion up.
            block = int(member.get("extnumber", extension)) - 1
            value = 1_000_000_000 + 1000 * block + int(member.attrib["offset"])
            values[kind][name] = -value if "dir" in member.attrib else value
        elif "bitpos" in member.attrib:
            values[kind][name] = 1 << int(member.attrib["bitpos"])
        elif kind.startswith("Vk") and "value" in member.attrib:
            values[kind][name] = int(member.attrib["value"], 0)
    return values


def formats(registry: Element, values: dict[str, int]) -> Table:
    return {
        row.attrib["name"].removeprefix("VK_FORMAT_"): {
            "value": values[row.attrib["name"]],
            "size": int(row.attrib["blockSize"]),
            "packed": int(row.get("packed", 0)),
            "components": [
                [c.attrib["name"], int(c.attrib["bits"]), c.attrib["numericFormat"]]
                for c in row.findall("component")
            ],
            "spirv": next((image.attrib["name"] for image in row.findall("spirvimageformat")), None),
        }
        for row in registry.findall("formats/format")
        if row.attrib["name"] in values and not {"compressed", "chroma", "blockExtent"} & set(row.attrib)
    }


def struct_aliases(registry: Element) -> dict[str, str]:
    return {t.attrib["name"]: t.attrib["alias"] for t in registry.findall("types/type[@alias][@name]")}


def features(registry: Element, structure_types: dict[str, int]) -> Table:
    """Each feature structure: its sType, its members, and the versions and extensions that have it."""
    aliases = struct_aliases(registry)
    owners: dict[str, set[str]] = defaultdict(set)
    for name, provider in providers(registry):
        for required in provider.findall("require/type"):
            owners[aliases.get(required.attrib["name"], required.attrib["name"])].add(name)
    table = {}
    for struct in registry.findall("types/type[@category='struct']"):
        name = struct.attrib["name"]
        extends = "VkPhysicalDeviceFeatures2" in struct.get("structextends", "").split(",")
        if owners[name] and (extends or name == "VkPhysicalDeviceFeatures"):
            members = [member for member in struct.findall("member") if for_vulkan(member)]
            # VkPhysicalDeviceFeatures has no sType. It is passed inside VkPhysicalDeviceFeatures2.
            tag = members[0].get("values", "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2")
            table[name.removeprefix("VkPhysicalDevice")] = {
                "type": structure_types[tag],
                "from": sorted(owners[name]),
                "members": [m.findtext("name") for m in members if m.findtext("type") == "VkBool32"],
            }
    return table


def extensions(registry: Element) -> Table:
    return {
        name: {
            "instance": extension.get("type") == "instance",
            "promoted": extension.get("promotedto"),
            "depends": re.findall(r"VK_(?!VERSION)\w+", extension.get("depends", "")),
        }
        for name, extension in providers(registry)
        if extension.tag == "extension"
    }


def spirv(registry: Element) -> Table:
    """Each capability and SPIR-V extension, with a list of requirements. Any one of them enables it."""
    aliases = struct_aliases(registry)

    def requirement(enable: dict[str, str]) -> str:
        if "struct" in enable:
            struct = aliases.get(enable["struct"], enable["struct"]).removeprefix("VkPhysicalDevice")
            return f"{struct}.{enable['feature']}"
        if operation := re.fullmatch(r"VK_SUBGROUP_FEATURE_(\w+)_BIT\w*", enable.get("value", "")):
            return "subgroup." + operation[1].lower()
        return enable.get("member") or enable.get("version") or enable["extension"]

    rows = registry.findall("spirvextensions/*") + registry.findall("spirvcapabilities/*")
    return {row.attrib["name"]: [requirement(enable.attrib) for enable in row] for row in rows}


def glsl_extensions(header: str) -> tuple[str, Table]:
    """The copyright lines of glslang's Versions.h, and the extensions that it names."""
    owners = " ".join(re.findall(r"^// ((?:Modifications )?Copyright .*)", header, re.MULTILINE))
    notice = f"Generated from glslang's Versions.h. {owners} SPDX-License-Identifier: BSD-3-Clause"
    return notice, {"extensions": sorted(set(re.findall(r'"(GL_\w+)"', header)))}


def render(notice: str, table: Table) -> str:
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(row)}" for key, row in table.items())
    return f'{{"notice": {json.dumps(notice)},\n"rows": {{\n{rows}\n}}}}\n'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(sys.prefix, "share/vulkan/registry/vk.xml")
    parser.add_argument("registry", type=Path, nargs="?", default=default)
    default = Path(sys.prefix, "include/glslang/MachineIndependent/Versions.h")
    parser.add_argument("--glslang", type=Path, default=default, help="glslang's Versions.h")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a table is stale")
    args = parser.parse_args()
    registry = ElementTree.parse(args.registry).getroot()
    notice = "Generated from vk.xml. " + " ".join(registry.findtext("comment", "").split())
    values = enum_values(registry)
    tables = {
        "enums": {kind.removesuffix("FlagBits"): values[kind] for kind in ENUMS},
        "extensions": extensions(registry),
        "features": features(registry, values["VkStructureType"]),
        "formats": formats(registry, values["VkFormat"]),
        "spirv": spirv(registry),
    }
    texts = {name: render(notice, table) for name, table in tables.items()}
    texts["glsl"] = render(*glsl_extensions(args.glslang.read_text()))
    stale = []
    for name, text in texts.items():
        path = TABLES / f"{name}.json"
        if not args.check:
            path.write_text(text)
        elif path.read_text() != text:
            stale.append(path.name)
    if stale:
        print(f"differs from {args.registry}: {', '.join(stale)}", file=sys.stderr)
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
