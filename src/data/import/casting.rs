//! An action that only casts a spell, such as "Misty Step (3/Day)", becomes a copy of that spell that takes no slot.

use super::{
    spells,
    text::{flat, group, number_in, pattern, slug, without_brackets},
};
use crate::{
    data::schema::{ActionDef, Catalog, CreatureDef, Outcome},
    units::{Id, known},
};

/// One action for each spell that it may cast. They share its uses and its recharge.
pub fn read(action: &ActionDef, creature: &mut CreatureDef, catalog: &Catalog) -> Option<Vec<ActionDef>> {
    let text = flat(&action.text).to_ascii_lowercase();
    let found = pattern!(
        r"^the [a-z' -]+? (?:casts|uses spellcasting to cast) (?:the )?(.+?)",
        r"(?: spell)?(?: on (itself|that creature))?(?: twice)?(?:, (?:requiring|using|and it)| in response|\.)",
    )
    .captures(&text)?;
    let names = group(&found, 1).replace(", or ", ",").replace(" or ", ",");
    let copy = |name: &str| {
        let id = spells::find(without_brackets(name).trim(), catalog)?;
        let spell = spells::version(id, number_in(name, pattern!("level ([1-9]) version")), catalog)?;
        let mut copy = ActionDef { takes: action.takes, recharge: action.recharge, uses: action.uses.clone(), ..spell };
        copy.range = copy.range.filter(|_| group(&found, 2) != "itself");
        copy.cooldown = action.cooldown;
        copy.tags.extend(spells::has_no_components(&text).then_some(known!("subtle")));
        if text.contains("can fly up to half") {
            copy.does.push(Outcome::Move("me.speed / 2".parse().ok()?));
        }
        Some(copy)
    };
    let mut copies: Vec<_> = names.split(',').map(copy).collect::<Option<_>>()?;
    let (own, is_one) = (slug(&action.name), copies.len() == 1);
    for copy in &mut copies {
        copy.name = if copy.id == own { action.name.clone() } else { format!("{} ({})", action.name, copy.title()) };
        (copy.id, copy.shared) = if is_one { (own, None) } else { (Id::new(&format!("{own}_{}", copy.id)), Some(own)) };
    }
    if let Some(dc) = number_in(&text, pattern!(r"spell save dc ([0-9]{1,3})")) {
        creature.casting.get_or_insert_default().dc.get_or_insert(dc);
    }
    Some(copies)
}
