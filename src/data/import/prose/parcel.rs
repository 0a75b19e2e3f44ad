//! Gathers the sentences after `Hit:` or a saving throw into outcomes.

use super::{
    damage,
    effects::{self, Guard},
    scan::Scan,
};
use crate::{
    data::{
        import::text::{group, pattern},
        schema::{Ability, Application, Catalog, Outcome, SaveDef},
    },
    units::Id,
};

pub struct Parcel<'a> {
    catalog: &'a Catalog,
    outcomes: Vec<Outcome>,
    /// The saving throw that later sentences add to, and whom it is asked of.
    save: Option<(SaveDef, Guard)>,
    /// Whom the saving throw in the next sentence is asked of.
    announced: Guard,
    unread: Vec<String>,
    /// The text that was not understood began in what a failed save does.
    unread_follows_failure: bool,
    /// A whole sentence was not understood, and those after it may hang on it.
    lost: bool,
}

impl<'a> Parcel<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            outcomes: Vec::new(),
            save: None,
            announced: Guard::default(),
            unread: Vec::new(),
            unread_follows_failure: false,
            lost: false,
        }
    }

    pub fn add(&mut self, outcome: Outcome) {
        self.outcomes.push(outcome);
    }

    /// Leaves `text` to the game master.
    pub fn leave(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.unread.push(text.trim().to_owned());
        }
    }

    /// Leaves the part of `sentence` that `scan` has not passed.
    pub fn leave_rest(&mut self, sentence: &str, scan: &Scan) {
        let rest = scan.rest().trim_start_matches([',', ';', ' ']);
        let sentence = sentence.trim_end_matches(['.', ' ']);
        if let Some(rest) = sentence.get(sentence.len().saturating_sub(rest.len())..).filter(|rest| !rest.is_empty()) {
            self.leave(&format!("{}{rest}.", if rest.len() < sentence.len() { "…" } else { "" }));
        }
    }

    /// Creatures of these types make no save and suffer nothing.
    pub fn spare(&mut self, types: Vec<Id>) {
        if let Some((_, guard)) = &mut self.save {
            guard.spared_types.extend(types);
        }
    }

    fn is_playable(&self) -> bool {
        self.save.is_some() || !self.outcomes.is_empty()
    }

    /// Reads the sentence that calls for an action's saving throw. Returns the words that say who makes it.
    pub fn read_opening_save(&mut self, sentence: &str) -> Option<String> {
        let lower = sentence.to_ascii_lowercase();
        let mut scan = Scan::new(&lower);
        if self.read_labelled_save(&mut scan).is_some() {
            return sentence.get(sentence.trim_end_matches(['.', ' ']).len() - scan.rest().len()..).map(str::to_owned);
        }
        let guard = effects::guard(&mut scan).unwrap_or_default();
        let start = sentence.trim_end_matches(['.', ' ']).len() - scan.rest().len();
        let subject = scan.take(pattern!(
            r"^(?:, )?((?:each|every|any|all|one|two|three|up to|creatures|the target|the creature|that creature",
            r"|a target|a creature|it|whenever)\b.*?) (?:must|then makes|makes|that fails) ",
        ))?;
        let subject = sentence.get(start..)?.get(subject.get(1)?.range())?;
        self.read_demand(&mut scan, guard)?;
        self.finish_sentence(sentence, &scan);
        Some(subject.to_owned())
    }

    pub fn read(&mut self, sentences: &[&str]) {
        for sentence in sentences {
            let lower = sentence.to_ascii_lowercase();
            let mut scan = Scan::new(&lower);
            let understood = self.read_about_save(&mut scan) || (!self.lost && self.read_clauses(&mut scan));
            if understood {
                // The repeated save may follow a duration that was not understood.
                if scan.attempt(|scan| self.read_repeat(scan)).is_none()
                    && let Some(at) = scan.rest().find(" and repeats")
                {
                    self.read_repeat(&mut Scan::new(&scan.rest()[at..]));
                }
                self.unread
                    .extend(effects::free_hand().find(&lower).map(|proviso| format!("Only{}.", proviso.as_str())));
                self.finish_sentence(sentence, &scan);
            } else {
                self.lost = true;
                self.leave(sentence);
            }
        }
    }

    fn finish_sentence(&mut self, sentence: &str, scan: &Scan) {
        self.unread_follows_failure |=
            self.unread.is_empty() && !scan.rest().is_empty() && self.save.as_ref().is_some_and(|(save, _)| !save.half);
        self.leave_rest(sentence, scan);
    }

    /// Damage, conditions and a saving throw, in that order.
    fn read_clauses(&mut self, scan: &mut Scan) -> bool {
        let start = scan.rest().len();
        if !self.is_playable() {
            let mut provisos = Vec::new();
            self.outcomes.extend(damage::read_with_provisos(scan, self.catalog, &mut provisos).map(Outcome::Damage));
            self.unread.extend(provisos.iter().map(|proviso| format!("…{proviso}.")));
        }
        if scan.rest().len() == start && scan.attempt(|scan| self.read_linked(scan)).is_some() {
            return true;
        }
        while scan.attempt(|scan| self.read_guarded(scan)).is_some() {}
        scan.rest().len() < start
    }

    fn read_guarded(&mut self, scan: &mut Scan) -> Option<()> {
        scan.skip(pattern!("^(?:in addition|additionally)?,? ?(?:and )?"));
        if self.save.is_none() && self.read_labelled_save(scan).is_some() {
            return Some(());
        }
        let guard = effects::guard(scan).unwrap_or_default();
        if scan.skip(pattern!("^,? ?<target> (?:is subjected to|must make) the following (?:effects?|<save>)")) {
            self.announced = guard;
            return Some(());
        }
        if scan.skip(pattern!("^,? ?(?:<target> )?must (?:also )?")) {
            return if self.save.is_none() { self.read_demand(scan, guard) } else { None };
        }
        let outcomes = effects::list(scan, self.catalog);
        if outcomes.is_empty() {
            return None;
        }
        self.scope().extend(guard.wrap(outcomes));
        Some(())
    }

    /// `Constitution Saving Throw: DC 13`.
    fn read_labelled_save(&mut self, scan: &mut Scan) -> Option<()> {
        let found = scan.take(pattern!(r"^(?:response ?[:-]+ ?)?(<ability>) saving throw: ?dc ?([0-9]{1,3}),? ?"))?;
        let guard = std::mem::take(&mut self.announced);
        self.open_save(group(&found, 1), group(&found, 2), guard)
    }

    /// `succeed on a DC 13 Strength saving throw or be knocked prone`.
    fn read_demand(&mut self, scan: &mut Scan, guard: Guard) -> Option<()> {
        let found = scan.take(pattern!(
            r"^(?:(?:succeed|make|attempt|pass)(?: on| at)? )?an? dc ?([0-9]{1,3}) (<ability>)( or <ability>)? <save>",
            r"(?: \([^()]*\))?(?: against (?:this magic|disease|poison|being [a-z]+ [a-z]+))?",
        ))?;
        if pattern!("^ (?:at the|to avoid|each|every) ").is_match(scan.rest()) {
            return None;
        }
        self.open_save(group(&found, 2), group(&found, 1), guard)?;
        if !group(&found, 3).is_empty() {
            self.leave(&format!("…{} save, as the target chooses.", group(&found, 3).trim()));
        }
        scan.attempt(|scan| {
            scan.skip(pattern!("^,? or(?: else)? "));
            self.read_failure(scan)
        });
        Some(())
    }

    fn open_save(&mut self, ability: &str, dc: &str, guard: Guard) -> Option<()> {
        let ability: Ability = ability.get(..3)?.parse().ok()?;
        let dc = Some(dc.parse::<i32>().ok()?.into());
        let save = SaveDef { ability, dc, damage: Vec::new(), half: false, failed: Vec::new(), passed: Vec::new() };
        self.save = Some((save, guard));
        Some(())
    }

    fn read_failure(&mut self, scan: &mut Scan) -> Option<()> {
        let (save, _) = self.save.as_mut()?;
        let outcomes = effects::list(scan, self.catalog);
        if outcomes.is_empty() {
            return None;
        }
        for outcome in outcomes {
            match outcome {
                Outcome::Damage(parts) => save.damage.extend(parts),
                other => save.failed.push(other),
            }
        }
        scan.skip(pattern!("^ on a (?:failed (?:<save>|one)|failure|fail)"));
        save.half |= scan.skip(pattern!(
            r"^,? (?:or |and |\()(?:takes? |taking )?half(?: as much| that)?(?: damage)?",
            r"(?: on a success(?:ful (?:one|<save>))?)?\)?",
        ));
        Some(())
    }

    /// The sentences that say what a failure or a success means, and when the save is repeated.
    fn read_about_save(&mut self, scan: &mut Scan) -> bool {
        let Some((save, _)) = &mut self.save else { return false };
        let undecided = save.damage.is_empty() && save.failed.is_empty();
        if undecided
            && !self.unread_follows_failure
            && scan.skip(pattern!("^(?:on a (?:failed <save>|failure),|(?:first )?failure:|if it fails,) ?"))
        {
            scan.skip(pattern!("^the [a-z ]+ enters the creature's space"));
            scan.attempt(|scan| self.read_failure(scan));
            return true;
        }
        if !save.damage.is_empty()
            && scan.skip(pattern!(
                "^(?:on a success(?:ful <save>)?,|success:|if the <save> (?:is successful|succeeds),) ?",
                "(?:<target> takes )?(?:only )?half(?: as much| the)?(?: [a-z]+)?? damage(?: only)?",
                "(?:(?:,| and|, and) (?:isn't|is not) [a-z ]+)?",
            ))
        {
            save.half = true;
            return true;
        }
        scan.attempt(|scan| self.read_repeat(scan))
            .or_else(|| scan.attempt(|scan| self.read_time_limit(scan)))
            .is_some()
    }

    /// `These effects last for 1 minute`, `After 1 minute, it succeeds automatically`.
    fn read_time_limit(&mut self, scan: &mut Scan) -> Option<()> {
        let terms = match scan.take(pattern!("^after ([0-9]+ [a-z]+), it succeeds automatically")) {
            Some(found) => effects::duration(&mut Scan::new(&format!(" for {}", group(&found, 1)))),
            None => {
                scan.take(pattern!("^(?:these effects last|this effect lasts)")).and_then(|_| effects::duration(scan))
            }
        }?;
        self.amend(|application| (application.lasts, application.until) = (terms.lasts, terms.until))
    }

    /// Changes the terms of the conditions that a failed save brings. Nobody stops being prone by waiting.
    fn amend(&mut self, change: impl Fn(&mut Application)) -> Option<()> {
        let mut found = false;
        visit_applications(&mut self.save.as_mut()?.0.failed, &mut |application| {
            if application.effect.as_str() != "prone" && application.during.is_none() {
                change(application);
                found = true;
            }
        });
        found.then_some(())
    }

    fn read_repeat(&mut self, scan: &mut Scan) -> Option<()> {
        scan.take(pattern!(
            "^,? ?(?:and )?(?:<target> )?(?:(?:can repeat|repeats|may repeat) (?:the|this) <save> ",
            "at the end of each of (?:its|their) turns|at the end of each of its turns, <target> ",
            "(?:can repeat|repeats) the <save>)",
        ))?;
        scan.skip(pattern!("^, ending the [a-z ]+? on a success(?:ful <save>)?"));
        let (ability, dc) = self.save.as_ref().map(|(save, _)| (save.ability, save.dc.clone()))?;
        self.amend(|application| (application.save_ends, application.dc) = (Some(ability), dc.clone()))
    }

    /// `Until this grapple ends, the target is restrained`: more conditions, which last as the last one does.
    fn read_linked(&mut self, scan: &mut Scan) -> Option<()> {
        scan.take(pattern!("^(?:until (?:this|the) (?:grapple|poison) ends|while <condition>(?: in this way)?),"))?;
        let mut linked = effects::list(scan, self.catalog);
        if linked.is_empty() || linked.iter().any(|outcome| !matches!(outcome, Outcome::Apply(_))) {
            return None;
        }
        let list = holder_of_last_application(self.scope())?;
        let terms = list.iter().rev().find_map(|outcome| match outcome {
            Outcome::Apply(application) => Some(application.clone()),
            _ => None,
        })?;
        let tied = Application { during: Some(terms.effect), ..Application::default() };
        visit_applications(&mut linked, &mut |new| {
            // The rules themselves end what a grapple restrains.
            let is_gripped = terms.escape.is_some() && new.effect.as_str() == "restrained";
            *new = Application { effect: new.effect, ..if is_gripped { &terms } else { &tied }.clone() };
        });
        list.extend(linked);
        Some(())
    }

    /// Where further outcomes go: once there is a save, they hang on failing it.
    fn scope(&mut self) -> &mut Vec<Outcome> {
        match &mut self.save {
            Some((save, _)) => &mut save.failed,
            None => &mut self.outcomes,
        }
    }

    /// The outcomes, and the text that they leave out.
    pub fn finish(mut self) -> (Vec<Outcome>, String) {
        let unread = self.unread.join(" ");
        let mut reminder = (!unread.is_empty()).then(|| Outcome::Remind(unread.clone()));
        if let Some((mut save, guard)) = self.save {
            let only_failure_matters = save.damage.is_empty() && (save.failed.is_empty() || !unread.contains("immune"));
            let has_own_success = unread.replace("Failure or Success:", "").contains("Success:");
            if (self.unread_follows_failure || only_failure_matters) && !has_own_success {
                save.failed.extend(reminder.take());
            }
            self.outcomes.extend(guard.wrap(vec![Outcome::Save(save)]));
        }
        self.outcomes.extend(reminder);
        shorten(&mut self.outcomes);
        (self.outcomes, unread)
    }
}

/// A condition with no terms has a shorter spelling.
fn shorten(outcomes: &mut [Outcome]) {
    for outcome in outcomes {
        match outcome {
            Outcome::Apply(terms) if *terms == (Application { effect: terms.effect, ..Application::default() }) => {
                *outcome = Outcome::Effect(terms.effect);
            }
            Outcome::Save(save) => shorten(&mut save.failed),
            Outcome::If(branch) => [&mut branch.then, &mut branch.otherwise].into_iter().for_each(|list| shorten(list)),
            _ => {}
        }
    }
}

fn visit_applications(outcomes: &mut [Outcome], visit: &mut impl FnMut(&mut Application)) {
    for outcome in outcomes {
        match outcome {
            Outcome::Apply(application) => visit(application),
            Outcome::If(branch) => visit_applications(&mut branch.then, visit),
            _ => {}
        }
    }
}

fn holder_of_last_application(outcomes: &mut Vec<Outcome>) -> Option<&mut Vec<Outcome>> {
    let applies = |outcome: &Outcome| outcome.any(|inner| matches!(inner, Outcome::Apply(_)));
    let last = outcomes.iter().rposition(applies)?;
    if matches!(outcomes[last], Outcome::Apply(_)) {
        return Some(outcomes);
    }
    match &mut outcomes[last] {
        Outcome::If(branch) => holder_of_last_application(&mut branch.then),
        _ => None,
    }
}
