//! Turns a stat block's paragraphs into its actions.

use std::sync::Arc;

use super::{
    block::{Feature, Section, StatBlock},
    casting, holds, patterns,
    prose::{Heading, read_action, read_routine},
    riders,
    text::{as_typed, count, excerpt, flat, group, is_title, pattern, sentences, slug, without_brackets},
};
use crate::{
    data::schema::{ActionDef, Activation, Catalog, CreatureDef, Outcome},
    units::{Id, Ticks, known},
};

/// The flag that opens a creature's mythic actions.
const MYTHIC: Id = known!("mythic");

/// An action and the part of its text that it does not play.
struct Reading {
    action: ActionDef,
    unread: String,
}

pub fn read(block: &mut StatBlock, catalog: &Catalog) {
    let mut readings: Vec<Reading> = Vec::new();
    for feature in gather_options(std::mem::take(&mut block.features)) {
        for (mut action, prose) in split_options(&feature) {
            action.id = free_id(&action, &readings);
            action.needs.flags.extend(feature.is_mythic.then_some(MYTHIC));
            action.tags.extend(block.magical.contains(&feature.title).then_some(Id::new("magical")));
            if let Some(ActionDef { answers, range, does, .. }) = patterns::of_reaction(&action, &prose, catalog) {
                readings.push(Reading { action: ActionDef { answers, range, does, ..action }, unread: String::new() });
                continue;
            }
            if let Some(stated) = patterns::of_action(&action.name, &prose, catalog) {
                riders::overlay(&mut action, stated);
                readings.push(Reading { action, unread: String::new() });
                continue;
            }
            if let Some(copies) = casting::read(&action, &mut block.creature, catalog) {
                readings.extend(copies.into_iter().map(|action| Reading { action, unread: String::new() }));
                continue;
            }
            let unread = read_action(&mut action, &prose, catalog);
            if !action.is_playable() && action.shared.is_none() && !feature.fallback.is_empty() {
                read_action(&mut action, &feature.fallback, catalog);
                action
                    .does
                    .extend((action.is_playable() && !unread.is_empty()).then(|| Outcome::Remind(unread.clone())));
            }
            let has_reminder = action.any_outcome(|outcome| matches!(outcome, Outcome::Remind(_)));
            let unread = if has_reminder { riders::read(&mut action, &prose, catalog) } else { unread };
            readings.push(Reading { action, unread });
        }
    }
    read_routines(&mut readings, &block.creature, catalog);
    let longest_reach = readings.iter().filter_map(|reading| reading.action.melee_reach()).max();
    for Reading { action, .. } in &mut readings {
        holds::limit_to_its_limbs(action);
        holds::limit_to_a_size(action);
        holds::extend_to_the_held(action, longest_reach);
    }

    let manual: Vec<_> = readings
        .iter()
        .filter(|r| !r.action.is_playable() && !r.action.is_flavour())
        .map(|r| r.action.name.as_str())
        .collect();
    if !manual.is_empty() {
        block.warnings.push(format!("actions that are shown but not automated: {}", manual.join(", ")));
    }
    if readings.iter().any(|reading| reading.action.needs.flags.contains(&MYTHIC)) {
        block.warnings.push(format!("its mythic actions wait for the GM to `set NAME.flags.{MYTHIC} true`"));
    }
    for Reading { action, unread } in readings {
        if action.is_playable() && !unread.is_empty() {
            block.warnings.push(format!("{}: left to the GM: '{}'", action.name, excerpt(&unread)));
        }
        block.creature.actions.push(Arc::new(action));
    }
    // The spells of its lists come after what it does by itself.
    let CreatureDef { actions, innate, .. } = &mut block.creature;
    actions.sort_by_key(|action| action.spell.is_some() && innate.contains_key(&action.id));
    if block.creature.actions.iter().any(|action| matches!(action.takes, Some(Activation::Legendary(_)))) {
        let intro = flat(&block.legendary_intro).to_ascii_lowercase();
        let stated = pattern!("(?:take|uses:) ([a-z0-9]+)").captures(&intro).and_then(|found| count(group(&found, 1)));
        block.creature.legendary_actions = block.legendary_actions.filter(|count| *count > 0).or(stated).unwrap_or(3);
    }
}

/// Puts `Fire Breath` back under `Breath Weapons`, where a format lists it as an action of its own.
fn gather_options(features: Vec<Feature>) -> Vec<Feature> {
    let mut gathered: Vec<Feature> = Vec::new();
    for feature in features {
        let family = feature.title.rsplit(' ').next().unwrap_or_default();
        match gathered.last_mut() {
            Some(parent)
                if parent.section == feature.section
                    && is_title(&feature.title)
                    && !feature.title.contains('(')
                    && parent.title.contains(family)
                    && offers_options(&parent.text) =>
            {
                parent.text = format!("{}\n{}. {}", parent.text, feature.title, feature.text);
            }
            _ => gathered.push(feature),
        }
    }
    gathered
}

fn offers_options(text: &str) -> bool {
    pattern!(r"(?i)of the\s+following|detailed\s+below|options\s+below").is_match(text)
}

/// The action that a feature is, or one for each of its options, with the prose to read for it.
fn split_options(feature: &Feature) -> Vec<(ActionDef, String)> {
    let heading = Heading::read(&feature.title);
    let takes = match feature.section {
        Section::Legendary => Activation::Legendary(heading.cost.unwrap_or(1)),
        Section::Reactions => Activation::Reaction,
        Section::Lair => Activation::Lair,
        Section::BonusActions => Activation::Bonus,
        _ if heading.bonus_action => Activation::Bonus,
        Section::Actions | Section::Traits => Activation::Action,
    };
    let whole = ActionDef {
        name: if heading.name.is_empty() { "Unnamed".into() } else { heading.name },
        text: as_typed(&feature.text),
        takes: Some(takes),
        recharge: heading.recharge,
        uses: heading.uses,
        cooldown: if flat(&feature.text).contains("can't take this action again") { Ticks::ROUND } else { Ticks::ZERO },
        ..ActionDef::default()
    };
    let text = flat(&feature.text.replace(":\n", ".\n"));
    let sentences = sentences(&text);
    let title = |at: &usize| sentences[*at].strip_suffix('.').is_some_and(is_title);
    let titles: Vec<_> = (1..sentences.len()).filter(title).collect();
    if titles.len() < 2 || !offers_options(&text) {
        return vec![(whole, feature.text.clone())];
    }
    let opening = sentences[..titles[0]].join(" ");
    let ends = titles.iter().skip(1).copied().chain([sentences.len()]);
    let option = |(start, end): (&usize, usize)| {
        let body = sentences[start + 1..end].iter().filter(|sentence| sentence.contains(char::is_alphabetic));
        let text = format!("{opening} {}", body.copied().collect::<Vec<_>>().join(" "));
        let name = sentences[*start].trim_end_matches('.').to_owned();
        (ActionDef { name, text: text.clone(), shared: Some(slug(&whole.name)), ..whole.clone() }, text)
    };
    titles.iter().zip(ends).map(option).collect()
}

fn free_id(action: &ActionDef, earlier: &[Reading]) -> Id {
    let plain = slug(&without_brackets(&action.name));
    let legendary = matches!(action.takes, Some(Activation::Legendary(_)));
    let second = if legendary { Id::new(&format!("{plain}_legendary")) } else { slug(&action.name) };
    let mut candidates = [plain, second].into_iter().chain((2..).map(|number| Id::new(&format!("{plain}_{number}"))));
    candidates.find(|id| earlier.iter().all(|reading| reading.action.id != *id)).unwrap_or(plain)
}

/// Reads what is still unplayable as a list of the creature's other actions and spells.
fn read_routines(readings: &mut [Reading], creature: &CreatureDef, catalog: &Catalog) {
    // Multiattack and legendary actions come last, since they may name a Swallow that is itself a bite.
    let is_late = |action: &ActionDef| {
        action.id.as_str().starts_with("multiattack") || matches!(action.takes, Some(Activation::Legendary(_)))
    };
    let mut order: Vec<_> = (0..readings.len()).collect();
    order.sort_by_key(|index| is_late(&readings[*index].action));
    for index in order {
        let action = &readings[index].action;
        if action.is_playable() {
            continue;
        }
        let (text, guessed) = settle_count(&flat(&action.text), creature);
        let opening = sentences(&text).first().map(|first| first.to_ascii_lowercase()).unwrap_or_default();
        if !is_late(action) && !pattern!("^the [a-z' -]+ (?:makes|casts|uses) ").is_match(&opening) {
            continue;
        }
        let own = readings.iter().map(|reading| &reading.action).filter(|own| own.id != action.id && !is_late(own));
        let spells = creature.knows.iter().chain(creature.innate.keys()).filter_map(|id| catalog.actions.get(id));
        let known: Vec<&ActionDef> = own.chain(spells.map(|spell| &**spell)).collect();
        let (ways, mut unread) = read_routine(&text, &known);
        // A step that is itself a routine stands for its first way; one that cannot be played is left out.
        let steps = |id: &Id| match known.iter().find(|known| known.id == *id) {
            Some(step) if !step.sequence.is_empty() => step.sequence[0].clone(),
            Some(step) if step.is_playable() => vec![*id],
            _ => Vec::new(),
        };
        let is_simple = |id: &Id| steps(id) == [*id];
        if guessed || !ways.iter().flatten().all(is_simple) {
            unread = flat(&action.text);
        }
        let mut sequence: Vec<Vec<Id>> = Vec::new();
        let whole_ways = ways.iter().any(|way| way.iter().all(is_simple));
        for way in ways.iter().filter(|way| !whole_ways || way.iter().all(is_simple)) {
            let way: Vec<_> = way.iter().flat_map(steps).collect();
            if !way.is_empty() && !sequence.contains(&way) {
                sequence.push(way);
            }
        }
        // One shape of a shapechanger lists the legendary attacks of its other shapes, which it cannot make.
        let lacks_the_attack = sequence.is_empty()
            && matches!(action.takes, Some(Activation::Legendary(_)))
            && creature.name.ends_with(" Form")
            && pattern!(r"^the [a-z]+ makes one [a-z ]+\.$").is_match(&opening);
        if lacks_the_attack {
            readings[index].action.tags.push(Id::new("flavour"));
        } else if !sequence.is_empty() {
            let reading = &mut readings[index];
            reading.action.sequence = sequence;
            reading.action.does = (!unread.is_empty()).then(|| Outcome::Remind(unread.clone())).into_iter().collect();
            reading.unread = riders::read(&mut reading.action, &text, catalog);
        }
    }
}

/// Puts a number where the count of attacks is rolled, or is one for each head. True if it did.
fn settle_count(text: &str, creature: &CreatureDef) -> (String, bool) {
    if let Some(found) = pattern!("makes ([0-9]d[0-9]{1,2}) ").captures(text)
        && let Ok(dice) = group(&found, 1).parse::<crate::dice::Dice>()
    {
        return (text.replacen(group(&found, 1), &dice.average().floor().to_string(), 1), true);
    }
    let heads = creature.traits.iter().find_map(|known| pattern!("has ([a-z0-9]+) heads").captures(&known.text));
    match heads.filter(|_| text.contains("as many")) {
        Some(heads) => (text.replacen("as many", group(&heads, 1), 1), true),
        None => (text.to_owned(), false),
    }
}
