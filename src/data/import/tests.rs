use super::*;
use crate::{
    data::schema::{Ability, Activation, Against, CreatureDef, Kind, Resistance, Size},
    units::{Feet, Id},
};

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../../tests/fixtures/import/", $name))
    };
}

fn all(text: &str) -> Imported {
    read(text.as_bytes(), "sample").unwrap()
}

fn first(text: &str) -> Entry {
    let imported = all(text);
    assert_eq!(imported.failed, []);
    imported.creatures.into_iter().next().unwrap()
}

/// The creature without its prose, which each format lays out its own way.
fn numbers(text: &str) -> CreatureDef {
    let mut creature = first(text).creature;
    creature.notes.clear();
    // Only the two pasted pages state one.
    if let Some(senses) = creature.senses.take() {
        assert_eq!(senses.darkvision, crate::units::Feet::new(60));
    }
    creature.traits.iter_mut().for_each(|own| own.text.clear());
    creature.actions.iter_mut().for_each(|action| std::sync::Arc::make_mut(action).text.clear());
    creature
}

fn ids(list: &[Id]) -> Vec<&'static str> {
    list.iter().map(|id| id.as_str()).collect()
}

#[test]
fn a_record_gives_its_numbers_and_keeps_its_text() {
    let Entry { creature, warnings } = first(fixture!("5e-bits.json"));
    assert_eq!((creature.id.as_str(), creature.size, creature.ac), ("bog_lurker", Size::Large, Some(14)));
    assert_eq!((creature.max_hp, creature.speed), (Some(45), Some(Feet::new(40))));
    assert_eq!(creature.abilities, Some([17, 12, 14, 5, 13, 6]));
    assert_eq!(creature.saves, [(Ability::Con, 4)].into());
    let resist: Vec<_> = creature.resist.iter().map(|entry| (ids(&entry.to), entry.is, entry.against)).collect();
    let expected = [
        (vec!["fire"], Resistance::Vulnerable, Against::All),
        (vec!["cold"], Resistance::Resistant, Against::All),
        (vec!["bludgeoning", "piercing", "slashing"], Resistance::Resistant, Against::Nonsilvered),
        (vec!["poison"], Resistance::Immune, Against::All),
    ];
    assert_eq!(resist, expected);
    assert_eq!((ids(&creature.immune), ids(&creature.feats)), (vec!["poisoned"], vec!["magic_resistance"]));
    assert_eq!(creature.traits[0].text, "Spells slide off the lurker’s mud.");
    assert_eq!(ids(&creature.actions[0].sequence[0]), ["maw", "flipper", "flipper"]);
    assert_eq!(creature.actions[3].recharge, Some(5));
    assert!(creature.actions.iter().all(|action| action.is_playable() && !action.text.is_empty()));
    assert_eq!(warnings, ["its other AC, 11 (prone), is kept as a note"]);
}

#[test]
fn every_format_gives_the_same_creature() {
    let expected = numbers(fixture!("5e-bits.json"));
    for text in [
        fixture!("open5e.json"),
        fixture!("improved-initiative.json"),
        fixture!("pdf-2014.txt"),
        fixture!("pdf-2024.txt"),
        fixture!("markdown.md"),
    ] {
        assert_eq!(numbers(text), expected, "{text}");
        let misfiled =
            text.contains("DamageImmunities").then_some("'poisoned' is no damage type, and is read as a condition");
        assert_eq!(first(text).warnings, misfiled.as_slice(), "{text}");
    }
}

#[test]
fn the_open5e_api_form_equals_the_database_form() {
    let database: serde_json::Value = serde_json::from_str(fixture!("open5e.json")).unwrap();
    let unfold = |(key, value): (&String, &serde_json::Value)| match key.strip_suffix("_json") {
        Some(key) => (key.to_owned(), serde_json::from_str(value.as_str().unwrap()).unwrap()),
        None => (key.clone(), value.clone()),
    };
    let record: serde_json::Map<_, _> = database[0]["fields"].as_object().unwrap().iter().map(unfold).collect();
    let page = serde_json::json!({"count": 1, "next": null, "results": [record]});
    assert_eq!(all(&page.to_string()), all(fixture!("open5e.json")));
}

#[test]
fn a_full_export_brings_its_players_with_their_wounds() {
    let imported = all(fixture!("improved-initiative.json"));
    let [_, Entry { creature: player, .. }] = &imported.creatures[..] else { panic!("{imported:?}") };
    assert_eq!((player.kind, player.level, player.initiative_bonus), (Kind::Player, Some(4), Some(3 + 5)));
    assert_eq!((player.max_hp, player.set["hp"].as_str()), (Some(31), "12"));
    assert_eq!((imported.encounters.len(), imported.warnings.len()), (1, 0));
}

#[test]
fn a_bad_record_is_named_and_the_rest_are_read() {
    let imported = all(r#"[{"name": "Mist", "hit_points": "lots"}, 7, {"hit_points": 3}, {"name": "Husk"},
        {"name": "Mite", "hit_points": "3", "armor_class": 9, "damage_resistances": "fire; insults"}]"#);
    let failed: Vec<_> =
        imported.failed.iter().map(|failure| format!("{}: {}", failure.name, failure.reason)).collect();
    let expected = [
        "Mist: its hit_points is 'lots', which is not a usable whole number",
        "record 2: it is not a record with fields",
        "record 3: it has no name",
        "Husk: it has no hit points",
    ];
    assert_eq!(failed, expected);
    let mite = &imported.creatures[0];
    assert_eq!((mite.creature.max_hp, ids(&mite.creature.resist[0].to)), (Some(3), vec!["fire"]));
    assert!(mite.warnings.iter().any(|warning| warning.contains("'insults' was not understood")));
}

#[test]
fn a_file_that_gives_nothing_says_why() {
    for (text, cause) in [
        ("", "sample: it is empty"),
        ("[{\"name\": \"Mite\",\n}]", "sample:2:1: bad JSON: trailing comma"),
        ("[{\"name\": \"Mi", "cut off"),
        ("{\"spells\": []}", "holds no creature"),
        ("Dear diary", "no format that can be imported"),
        ("Name,HP,Max HP,Maximum HP\nAnn,1,2,3", "'Max HP' and 'Maximum HP' mean the same"),
    ] {
        let error = read(text.as_bytes(), "sample").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_party_reads_the_same_however_it_was_saved() {
    let clean = all(fixture!("party.csv"));
    let [zoe, _, tam] = [0, 1, 2].map(|row| &clean.creatures[row].creature);
    assert_eq!((zoe.kind, zoe.class, zoe.level), (Kind::Player, Some(Id::new("ranger")), Some(4)));
    assert_eq!((zoe.max_hp, zoe.ac, &*zoe.set["hp"], &*zoe.set["dex"]), (Some(31), Some(15), "12", "17"));
    assert_eq!((&*tam.name, tam.abilities), ("Tam, the Younger", Some([10, 14, 10, 10, 10, 10])));

    let german = "sep=;\r\nThe Fen party;;;\r\n;;;\r\n NAME ;class;LEVEL;hp_max;HP;Armour Class;Init;Dexterity;notes;\r\n\
        Zoë;ranger;4,00;31,00;12;15;+3;17 (+3);Bow, then blades;\r\n\r\n\
        Brother O'Hara;Cleric;4;35;35;18;–1;8;;\r\nTam, the Younger;;3;22;20;13;2;14;;\r\n;;;\r\n";
    let utf16: Vec<_> =
        format!("\u{feff}{}", german.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [encoding_rs::WINDOWS_1252.encode(german).0.into_owned(), utf16] {
        assert_eq!(read(&bytes, "party").unwrap(), clean);
    }
}

#[test]
fn what_editors_and_spreadsheets_add_changes_nothing() {
    let clean = all("Name,HP,AC,Init\nAnn,20,15,-1");
    for row in ["\u{1b}[32mAnn\u{1b}[0m,２０,1.5E+01,(1)", "<b>Ann</b>&nbsp;,20,15,1-\nTotal,20,15,-1"] {
        assert_eq!(all(&format!("Name,HP,AC,Init\n{row}")).creatures, clean.creatures, "{row}");
    }
    let json = fixture!("5e-bits.json");
    assert_eq!(all(&format!("```json\n{}```\n", json.replace("Large", "Ｌａｒｇｅ"))), all(json));
}

#[test]
fn a_doubtful_cell_is_never_guessed() {
    let imported = all("Name;HP;AC;Level;Pet\nAnn;1,200;15\nBo;7/20;12;high;owl\n;9;9");
    assert_eq!(imported.failed[0].reason, "line 2: its HP is '1,200', which is not a whole number");
    assert_eq!(imported.failed[1].name, "line 4");
    let bo = &imported.creatures[0];
    assert_eq!((bo.creature.max_hp, &*bo.creature.set["hp"], bo.creature.level), (Some(20), "7", None));
    assert_eq!((bo.warnings.len(), &*bo.creature.notes), (2, "Level: high\nPet: owl"));
}

#[test]
fn several_pasted_blocks_with_spells_breaths_and_legendary_actions() {
    let text = "Huge Ash Wyrm\nHuge dragon, neutral\nArmor Class\n19\nHit Points 1,200\nSTR\n25 (+7)\nDEX\n10 (+0)\n\
        CON\n20 (+5)\nINT\n16 (+3)\nWIS\n13 (+1)\nCHA\n18 (+4)\nChallenge 15 (13,000 XP)\n\
        Legendary Resistance (2/Day, or\n3/Day in Lair). It shrugs.\n\
        Spellcasting. The wyrm is a 5th-level spellcaster. Its spellcasting ability is\nCharisma (spell save DC 17).\n\
        Cantrips (at will): fire bolt, whistle\n1st level (4 slots): magic\nmissile\n3rd level (2 slots): fireball\n\
        Regeneration. It regains 5 hit points at the start of its turn. If it takes cold damage, this trait\n\
        doesn't function.\nA CTIONS\nTail. Melee Weapon Attack: +12 to hit, reach 15 ft. Hit: 16 (2d8 + 7) bludgeoning\n\
        damage. A shed tail has\nAC 10 and 5 hit points.\nBreath Weapons (Recharge 6). It uses one of the following:\n\
        Ash Breath. Each creature in a 30-foot cone must succeed on a DC 18 Constitution save or be blinded.\n\
        Ember Breath. Each creature in a 60-foot cone must succeed on a DC 18 Dexterity save or take 7d6 fire damage.\n\
        Legendary Actions\nThe wyrm can take 2 legendary actions.\nTail (Costs 2 Actions). The wyrm makes a tail attack.\n\
        Mite\nTiny beast, unaligned\nAC 9\nHP 1";
    let imported = all(text);
    let [wyrm, mite] = [0, 1].map(|index| &imported.creatures[index].creature);
    assert_eq!((&*wyrm.name, wyrm.ac, wyrm.max_hp), ("Huge Ash Wyrm", Some(19), Some(1200)));
    assert_eq!(wyrm.abilities, Some([25, 10, 20, 16, 13, 18]));
    assert_eq!((ids(&wyrm.knows), &wyrm.slots[..]), (vec!["fire_bolt", "magic_missile", "fireball"], &[4, 0, 2][..]));
    assert_eq!(imported.creatures[0].warnings[0], "spells that are not automated: whistle");
    assert_eq!(ids(&wyrm.regeneration.as_ref().unwrap().stopped_by), ["cold"]);
    assert_eq!((wyrm.legendary_actions, wyrm.legendary_resistances), (2, 2));
    let actions: Vec<_> =
        wyrm.actions.iter().map(|own| (own.timer().as_str(), own.recharge, own.takes.unwrap())).collect();
    let breath = ("breath_weapons", Some(6), Activation::Action);
    assert_eq!(
        actions,
        [("tail", None, Activation::Action), breath, breath, ("tail_legendary", None, Activation::Legendary(2))]
    );
    assert_eq!((&*mite.name, mite.max_hp, imported.creatures.len()), ("Mite", Some(1), 2));
}

proptest::proptest! {
    #[test]
    fn mangled_files_never_panic(sample in 0..6_usize, edits in proptest::collection::vec((0..4000_usize, 0..30_usize, "[ -~\né’ﬁİ]{0,6}"), 1..6)) {
        let samples = [
            fixture!("5e-bits.json"),
            fixture!("improved-initiative.json"),
            fixture!("pdf-2014.txt"),
            fixture!("pdf-2024.txt"),
            fixture!("markdown.md"),
            fixture!("party.csv"),
        ];
        let mut text: Vec<char> = samples[sample].chars().collect();
        for (at, length, inserted) in edits {
            let at = at % text.len();
            text.splice(at..(at + length).min(text.len()), inserted.chars());
        }
        for entry in read_pasted(&String::from_iter(text), "sample").into_iter().flat_map(|imported| imported.creatures) {
            proptest::prop_assert!(!entry.creature.name.is_empty() && !entry.creature.name.contains(char::is_control));
        }
    }
}

fn read(bytes: &[u8], name: &str) -> Result<Imported, crate::data::load::FileError> {
    read_pasted(&crate::data::load::decode(bytes).unwrap(), name)
}
