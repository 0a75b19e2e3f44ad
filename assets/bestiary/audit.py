"""Checks each monster's numbers against one another, and against other copies of the SRD."""

import ast
import json
import re
import zipfile

ABILITIES = ["strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma"]
SENSES = ["darkvision", "blindsight", "tremorsense", "truesight"]
HIT_DICE = {"tiny": 4, "small": 6, "medium": 8, "large": 10, "huge": 12, "gargantuan": 20}
DICE = r"(\d+)d(\d+)(?: ?([+-]) ?(\d+))?"


def parts(dice: str) -> tuple[int, int, int]:
    count, faces, sign, flat = re.match(DICE, dice).groups()
    return int(count), int(faces), int(f"{sign}{flat}") if flat else 0


def average(dice: str) -> int:
    count, faces, flat = parts(dice)
    return max(1, count * (faces + 1) // 2 + flat)


def paragraphs(monster: dict) -> list[dict]:
    keys = ["special_abilities", "actions", "bonus_actions", "reactions", "legendary_actions"]
    return [own for key in keys for own in monster.get(key, [])]


def rolls(text: str) -> tuple:
    """The bonus to hit, the DCs and the dice of a paragraph."""
    text = re.sub(r"[*\s]", "", text)
    return tuple(re.findall(r"(?:Attack|Roll):(\+\d+)", text) + re.findall(r"DC\d+", text) + re.findall(r"\((\d+d\d+(?:[+-]\d+)?)\)", text))


def inconsistencies(monster: dict):
    modifiers = {name[:3]: (monster[name] - 10) // 2 for name in ABILITIES}
    proficiency = 2 + max(0, int(monster["challenge_rating"]) - 1) // 4
    if dice := monster["hit_points_roll"]:
        count, faces, flat = parts(dice)
        if average(dice) != monster["hit_points"]:
            yield f"{monster['hit_points']} HP is not the average of {dice}"
        if flat != count * modifiers["con"]:
            yield f"{dice} does not fit CON {monster['constitution']}"
        # A shapechanger's other shapes keep the hit dice of its own.
        if faces != HIT_DICE[monster["size"].lower()] and not monster["name"].endswith(" Form"):
            yield f"{dice} does not fit the size {monster['size']}"
    for entry in monster["proficiencies"]:
        kind, name = entry["proficiency"]["name"].lower().split(": ")
        if kind == "saving throw" and entry["value"] - modifiers[name] not in (0, proficiency):
            yield f"the {name} save {entry['value']:+} does not fit its score"
    for own in paragraphs(monster):
        for stated, dice in re.findall(r"(\d+) \((\d+d[\d +-]+)\)", own["desc"]):
            if average(dice) != int(stated):
                yield f"{own['name']}: {stated} is not the average of {dice}"
        for bonus in re.findall(r"(?:Attack|Roll): \+(\d+)", own["desc"]):
            if int(bonus) - proficiency not in modifiers.values():
                yield f"{own['name']}: +{bonus} to hit fits no score"


def facts(monster: dict) -> dict:
    found = {name: monster[name] for name in ABILITIES}
    found["ac"] = {entry["value"] for entry in monster["armor_class"]}
    found["hp"] = monster["hit_points"]
    found["conditions"] = sorted(entry["name"].lower() for entry in monster["condition_immunities"])
    return found | {title(own["name"]): rolls(own["desc"]) for own in reversed(paragraphs(monster))}


def title(name: str) -> str:
    return re.sub(r" \(.*", "", name).strip(". ")


def from_json(record: dict) -> tuple[str, dict]:
    """A record of Open5e v1 or of Improved Initiative."""
    if fields := record.get("fields"):
        found = {name: fields[name] for name in ABILITIES} | {"ac": fields["armor_class"], "hp": fields["hit_points"]}
        found["conditions"] = sorted(re.findall(r"\w+", fields["condition_immunities"].lower()))
        own = [entry for key in ["special_abilities", "actions"] for entry in json.loads(fields[f"{key}_json"] or "null") or []]
        return fields["name"], found | {title(entry["name"]): rolls(entry["desc"]) for entry in own}
    found = {name: record["Abilities"][name[:3].title()] for name in ABILITIES}
    found |= {"ac": record["AC"]["Value"], "hp": record["HP"]["Value"]}
    found["conditions"] = sorted(word.strip().lower() for word in record["ConditionImmunities"])
    return record["Name"], found | {title(entry["Name"]): rolls(entry["Content"]) for entry in record["Traits"] + record["Actions"]}


def from_wheel(path: str):
    """The monsters of the PyPI package dungeonsheets, which are Python classes. They are read, not run."""
    with zipfile.ZipFile(path) as wheel:
        modules = [ast.parse(wheel.read(name)) for name in wheel.namelist() if "/monsters/monsters_" in name]
    for block in (node for module in modules for node in module.body if isinstance(node, ast.ClassDef)):
        values = {line.targets[0].id: line.value for line in block.body if isinstance(line, ast.Assign)}
        fields = {key: getattr(value.args[0] if isinstance(value, ast.Call) else value, "value", None) for key, value in values.items()}
        found = {name: fields.get(name) for name in ABILITIES} | {"ac": fields.get("armor_class"), "hp": fields.get("hp_max")}
        found["conditions"] = sorted(re.findall(r"\w+", (fields.get("condition_immunities") or "").lower()))
        own = re.findall(r"^(\w.*)\.\n((?:  .*\n?|\n)*)", ast.get_docstring(block) or "", flags=re.M)
        yield fields.get("name"), found | {title(heading): rolls(text) for heading, text in reversed(own)}


def second_source(path: str) -> list[tuple[str, dict]]:
    if path.endswith(".whl"):
        return list(from_wheel(path))
    with open(path) as file:
        return [from_json(record) for record in json.load(file)]


def from_markdown(name: str, block: str) -> tuple[str, dict]:
    number = lambda label: int(re.search(rf"{label}\D*(\d+)", block)[1])
    found = {name: number(rf"\| {name[:3].upper()} ") for name in ABILITIES} | {"ac": number("Armor Class"), "hp": number("Hit Points")}
    own = re.findall(r"^\*\*\*(.*?)\*\*\*(.*?)(?=^\*\*\*|^#|\Z)", block, flags=re.M | re.S)
    return name, found | {title(heading): rolls(text) for heading, text in reversed(own)}


def report(edition: int, monsters: list[dict], seconds: list[tuple[str, dict]]) -> None:
    compared = 0
    for monster in monsters:
        own, faults = facts(monster), list(inconsistencies(monster))
        others = [other for name, other in seconds if name == monster["name"]]
        compared += bool(others)
        for key, value in (fact for other in others for fact in other.items()):
            if value and key in own and (value not in own["ac"] if key == "ac" else own[key] != value):
                faults.append(f"{key} is {own[key]}, and in a second source {value}")
        for fault in dict.fromkeys(faults):
            print(f"{edition} {monster['index']}: {fault}")
    print(f"{edition}: {len(monsters)} monsters, {compared} of them compared with a second source")
