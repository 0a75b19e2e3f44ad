//! Finds creatures by name, type and challenge rating, fast enough to run on every key press.

use std::{collections::BTreeSet, sync::Arc};

use super::load::revised_bestiary;
use crate::{
    data::{
        load::bestiary,
        schema::{Catalog, Challenge, CreatureDef, Kind},
    },
    units::{Id, fold},
};

/// What is unset matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// Words of the name or the type, in any order; each may be part of a word.
    pub text: String,
    pub creature_type: Option<Id>,
    pub kind: Option<Kind>,
    /// With either bound, creatures that have no rating are left out.
    pub min_cr: Option<Challenge>,
    pub max_cr: Option<Challenge>,
    pub only_own: bool,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub creature: Arc<CreatureDef>,
    /// It is the user's, not built in.
    pub own: bool,
    key: String,
}

/// The built-in creatures and the user's, by name. Make it anew when the user's library changes.
#[derive(Clone, Debug, Default)]
pub struct Index {
    listings: Vec<Listing>,
}

impl Index {
    pub fn new(own: &Catalog) -> Self {
        let built_in = bestiary().iter().chain(revised_bestiary()).filter(|(id, _)| !own.bestiary.contains_key(id));
        let all = own.bestiary.values().map(|creature| (creature, true)).chain(built_in.map(|(_, def)| (def, false)));
        let mut listings: Vec<_> =
            all.map(|(creature, own)| Listing { key: key(&creature.name), creature: creature.clone(), own }).collect();
        listings.sort_by(|a, b| a.key.cmp(&b.key));
        Self { listings }
    }

    /// The exact name first, then names that start with the text, then the rest, each by name.
    pub fn search(&self, query: &Query) -> Vec<&Listing> {
        let typed = key(&query.text);
        let words: Vec<_> = typed.split('_').collect();
        let rank = |listing: &Listing| {
            let in_name = |word: &&str| listing.key.contains(word);
            let in_type = |word: &&str| listing.creature.creature_type.is_some_and(|id| id.as_str().starts_with(word));
            if listing.key.starts_with(&typed) || listing.creature.id.as_str() == typed {
                Some(0)
            } else if words.iter().all(in_name) {
                let starts_a_word = |word: &&str| listing.key.split('_').any(|own| own.starts_with(word));
                Some(if words.iter().all(starts_a_word) { 1 } else { 2 })
            } else {
                words.iter().all(|word| in_name(word) || in_type(word)).then_some(3)
            }
        };
        let admitted = self.listings.iter().filter(|listing| query.admits(listing));
        let mut found: Vec<_> = admitted.filter_map(|listing| Some((rank(listing)?, listing))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, listing)| listing).collect()
    }

    /// The creature types that occur.
    pub fn types(&self) -> BTreeSet<Id> {
        self.listings.iter().filter_map(|listing| listing.creature.creature_type).collect()
    }
}

impl Query {
    fn admits(&self, listing: &Listing) -> bool {
        let creature = &listing.creature;
        (listing.own || !self.only_own)
            && self.kind.is_none_or(|kind| creature.kind == kind)
            && self.creature_type.is_none_or(|wanted| creature.creature_type == Some(wanted))
            && self.min_cr.is_none_or(|least| creature.cr.is_some_and(|cr| cr >= least))
            && self.max_cr.is_none_or(|most| creature.cr.is_some_and(|cr| cr <= most))
    }
}

/// A name with no punctuation.
fn key(name: &str) -> String {
    fold(&fold(name).replace('\'', "").replace(|c: char| c.is_ascii_punctuation(), " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(index: &Index, query: &Query) -> Vec<&'static str> {
        index.search(query).iter().map(|listing| listing.creature.id.as_str()).collect()
    }

    #[test]
    fn words_match_in_any_order_and_the_closest_name_leads() {
        let index = Index::new(&Catalog::default());
        let named = |text: &str| ids(&index, &Query { text: text.into(), ..Query::default() });
        assert_eq!(
            named("GOBLIN"),
            [
                "goblin",
                "goblin_boss_2024",
                "goblin_minion_2024",
                "goblin_warrior_2024",
                "hobgoblin",
                "hobgoblin_captain_2024",
                "hobgoblin_warrior_2024"
            ]
        );
        assert_eq!(named("red drag adu"), ["adult_red_dragon", "adult_red_dragon_2024"]);
        assert_eq!(named("will o wisp"), ["will_o_wisp", "will_o_wisp_2024"]);
        assert_eq!(named("undead ogre"), ["ogre_zombie", "ogre_zombie_2024"]);
        assert_eq!(named("").len(), 334 + 331);
    }

    #[test]
    fn filters_narrow_the_list_and_own_creatures_are_in_it() {
        let id = Id::new("bog_wight");
        let (creature_type, cr) = (Some(Id::new("undead")), "21".parse().ok());
        let wight = CreatureDef { id, name: "Bog Wight".into(), creature_type, cr, ..CreatureDef::default() };
        let index = Index::new(&Catalog { bestiary: [(id, Arc::new(wight))].into(), ..Catalog::default() });
        let query = Query { creature_type, min_cr: "15".parse().ok(), max_cr: cr, ..Query::default() };
        assert_eq!(ids(&index, &query), ["bog_wight", "lich", "lich_2024", "mummy_lord", "mummy_lord_2024"]);
        assert_eq!(ids(&index, &Query { only_own: true, ..query }), ["bog_wight"]);
        assert_eq!(index.types().len(), 14);
    }
}
