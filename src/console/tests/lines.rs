//! Random command lines of every kind, for the properties.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.
pub fn config() -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 24;
    }
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

pub const CAST: &str =
    "new Ann kind=player max_hp=30 level=3 weapon=longsword max_stamina=40 items.sword=1 items.draught=2
    new Bob kind=player max_hp=20 max_mana=40 knows.firebolt=true knows.mend=true knows.scorch=true x=-5 group=g
    new Orc max_hp=25 weapon=greataxe x=5 gold=9 block.chance=50% block.reduction=50% reflect.fire=50% group=g
    new Imp max_hp=9 items.bow=1 items.arrow=3 y=5 resist.fire=-1 last_stand.charges=1 last_stand.restore=50%
    start
    add --all";

/// `$` is a name, `#` a small number, and `{a|b}` a choice.
const TEMPLATES: &[&str] = &[
    "new {Elf|Orc|Lair kind=lair} {max_hp=#|hidden=true|dex=#}",
    "{delete|remove|surprise|hide|reveal|turn|endturn|stabilize|deathsave|add} $",
    "hide $ --unseen",
    "add {wolf|goblin} {|--count 2|--count 2 --together|--hidden|--rolled-hp}",
    "add {--all|--radius #|--group g}",
    "{start|end|clear --dead|arrange|marker # #|move $ # #}",
    "{rollforinitiative|nextturn}",
    "{rollforinitiative|nextturn}",
    "nextturn",
    "initiative $ {set #|before $}",
    "damage {$|$,$|@g} {#|--roll 2d6+1|--roll|--total #|--roll #} {|--crit|--type fire|--by $|--plus 1d4:cold}",
    "damage $ # {|--save dex:# --half|--crit-chance 50%}",
    "{heal|temphp|adjust} $ #",
    "{halve|negate}",
    "amend {1|2|3|5} {--drop|--preview --drop|damage $ #|heal $ #|add goblin --count 2|condition $ prone|nextturn}",
    "answer $ {--total #|--pass|--fail}",
    "set $.{hp #|max_hp #|max_hp none|life dead|life alive|kind player|dodge 30%|armor.flat 2|initiative #|name Elf}",
    "set $.{in_combat false|in_combat true|surprised true|temp_hp #|side red|initiative none|flags.stunned true}",
    "set rules.{preset srd2014|preset srd2024|ties rolloff|ties manual|massive_damage con_save|player_dice ask}",
    "set {rules.friendly_fire false|rules.map false|rules.auto_place true|actions.slash.miss 50%}",
    "set encounter.{clock realtime|clock turns|flags.quiet true}",
    "{dice # #|dice clear|seed #|roll 3d6}",
    "use {Ann slash|Bob firebolt|Bob scorch|Bob mend|Imp poison_arrow|$ drink} $ {|--force}",
    "effect $ {poison|regrowth|might|stun|oiled|unstable|poison_ward|doom} {||--for 3s|--remove}",
    "effect $ {vigor|vigor|mirror} {||--for 3s|--remove}",
    "set {rules.effects.vigor.add.max_hp -#|rules.effects.poison.every #s|actions.scorch.speed #|$.own.bite.amount #}",
    "{wait|auto|play} {0.5s|2s|7s}",
    "{auto turn|auto side foes|rewind 1s|loot $ --to $}",
    "attack $ {|--by $|--adv|--roll #}",
    "{savingthrow $ con #|answer $ #|concentrate $ Bless|concentrate $ --end|rest short|rest long}",
    "condition $ {prone|paralyzed|blinded} {|--rounds 1|--until end:$|--save-ends wis:#|--concentration $|--remove}",
    "set {rules.reactions ask|rules.reactions ask|rules.reactions auto|$.reactions ask|$.legendary.resistances 2}",
    "set $.knows.{uncanny_dodge|deflect_missiles} true",
    "{react $|react $|react $ attack $|pass|pass $|ready $ attack|legendary $ resist|explain $.ac}",
    "walk $ {#|-#} # {|--force}",
    "attack $ --by $ --total 2# {--damage #|--damage ask|--damage roll --crit}",
    "answer {--damage #|--damage roll|$ --auto}",
    "use $ {web|spirit_guardians|spiritual_weapon|conjure_animals|polymorph|banishment|mirror_image} $ --force",
    "use $ {grapple|shove|dodge|escape} $",
    "tag $ marked {|--rounds 2}",
    "{status|scoreboard|log|summary|history|get $.hp|get encounter.order|damage $ --showmods}",
];

pub fn line() -> impl Strategy<Value = String> {
    (select(TEMPLATES), any::<[u8; 8]>()).prop_map(|(template, picks)| fill(template, picks))
}

pub fn line_or_undo() -> impl Strategy<Value = String> {
    prop_oneof![12 => line(), 1 => select(&["undo", "undo 2", "redo"][..]).prop_map(String::from)]
}

fn fill(template: &str, picks: [u8; 8]) -> String {
    let mut picks = picks.into_iter().map(usize::from).cycle();
    let mut pick = |count: usize| picks.next().unwrap() % count;
    let mut chosen = String::new();
    for (index, part) in template.split(['{', '}']).enumerate() {
        let choices: Vec<_> = part.split('|').collect();
        chosen += if index % 2 == 1 { choices[pick(choices.len())] } else { part };
    }
    let names = ["Ann", "Bob", "Orc", "Imp", "Ann", "Bob", "Orc", "Imp", "wolf 1", "goblin"];
    let piece = |c| match c {
        '$' => names[pick(names.len())].into(),
        '#' => pick(21).to_string(),
        other => other.to_string(),
    };
    chosen.chars().map(piece).collect()
}
