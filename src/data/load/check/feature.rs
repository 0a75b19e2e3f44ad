//! Features and their triggers.

use super::{COUNT, Checked, Scope, Setting, Within, each, name, number, require};
use crate::{
    data::schema::{CreatureDef, Cue, Detail, FeatureDef, Modifier, Node, Operator, Stage, Trigger, Uses, is_default},
    units::MAX_REPEATS,
};

impl Scope<'_> {
    /// `owner` is the creature whose trait it is.
    pub(super) fn feature(&self, feature: &FeatureDef, owner: Option<&CreatureDef>) -> Checked {
        name(&feature.name)?;
        let is_named = !is_default(&feature.id) || !feature.name.trim().is_empty();
        require(is_named || !feature.has_rules(), || "a trait with rules needs a name, for the log to give".into())?;
        if let Some(like) = feature.like {
            self.feature_id(&like).at("like")?;
            let is_final = self.get(|catalog| &catalog.features, like).is_some_and(|general| general.like.is_none());
            require(is_final, || format!("'{like}' is itself like another feature; name that one"))
                .and(require(!feature.has_rules(), || {
                    format!("it takes all of its rules from '{like}'; put its own in a second feature")
                }))
                .at("like")?;
        }
        each(&feature.types, |id| self.type_or_group(id)).at("types")?;
        each(&feature.knows, |id| self.action_id(id)).at("knows")?;
        self.rules(&feature.modifiers, &feature.triggers, Setting { owner, ..Setting::default() })
    }

    pub(super) fn rules_of_flag(&self, rules: &FeatureDef) -> Checked {
        require(rules.like.is_none(), || "the rules of a flag are written out, and cannot use like".into())
            .at("like")?;
        require(rules.flags.is_empty(), || "a flag cannot set other flags; set them all in one effect".into())
            .at("flags")?;
        self.feature(rules, None)
    }

    /// The `modifiers` and `triggers` fields of a feature, an effect, an action or a zone.
    pub(super) fn rules(&self, modifiers: &[Modifier], triggers: &[Trigger], setting: Setting) -> Checked {
        number("modifiers", Some(modifiers.len() as i64), 0..=MAX_REPEATS)?;
        number("triggers", Some(triggers.len() as i64), 0..=MAX_REPEATS)?;
        each(modifiers, |modifier| self.modifier(modifier, setting)).at("modifiers")?;
        each(triggers, |trigger| self.trigger(trigger, setting)).at("triggers")
    }

    pub(super) fn uses(&self, uses: &Uses) -> Checked {
        number("count", Some(uses.count), i64::from(uses.plus.is_none())..=*COUNT.end())?;
        self.optional(&uses.plus).at("plus")
    }

    fn trigger(&self, trigger: &Trigger, setting: Setting) -> Checked {
        self.listening(trigger)?;
        require(!trigger.does.is_empty(), || "a trigger needs something to do, as in does: [Heal(5)]".into())?;
        require(trigger.deserves.is_none(), || "deserves is for an action's answers".into()).at("deserves")?;
        require(trigger.helps.is_none(), || "helps is for an action's answers; a trigger always works".into())
            .at("helps")?;
        self.optional(&trigger.chance).at("chance")?;
        trigger.uses.iter().try_for_each(|uses| self.uses(uses)).at("uses")?;
        require(trigger.uses.iter().all(|uses| uses.takes.is_none()), || "a trigger takes one use each time".into())
            .at("uses")?;
        self.outcomes(&trigger.does, Setting { stages: trigger.on.stage().into(), ..setting }).at("does")
    }

    /// An entry of an action's `answers`, which says only when and at whom.
    pub(super) fn answer(&self, answer: &Trigger) -> Checked {
        self.listening(answer)?;
        self.optional(&answer.helps).at("helps")?;
        let misplaced = [
            ("does", !answer.does.is_empty(), "write it in the action itself"),
            ("uses", answer.uses.is_some(), "write it in the action itself"),
            ("cooldown", !answer.cooldown.is_zero(), "write it in the action itself"),
            ("chance", answer.chance.is_some(), "use Sometimes in the action's does"),
            ("once_a_turn", answer.once_a_turn, "limit the action with uses or a cooldown"),
            ("quiet", answer.quiet, "give the action the tag \"quiet\""),
        ];
        misplaced.into_iter().try_for_each(|(field, is_set, advice)| {
            require(!is_set, || format!("an answer has no {field}; {advice}")).at(field)
        })
    }

    fn listening(&self, trigger: &Trigger) -> Checked {
        self.optional(&trigger.of).at("of")?;
        self.optional(&trigger.when).and_then(|()| asks_what_is_known(trigger)).at("when")?;
        trigger.to.iter().try_for_each(|whom| self.whom(whom)).at("to")
    }
}

/// A test of a number that its event does not have would never hold.
fn asks_what_is_known(trigger: &Trigger) -> Checked {
    /// Whether the whole hangs on such a node, with no other way to hold.
    fn needs(node: &Node, test: fn(&Node) -> bool) -> bool {
        match node {
            Node::Binary(Operator::Or, sides) => sides.iter().all(|side| needs(side, test)),
            Node::Binary(Operator::And, sides) => sides.iter().any(|side| needs(side, test)),
            other => other.any(test),
        }
    }
    let (on, asks) = (trigger.on, |test: fn(&Node) -> bool| trigger.when.iter().any(|own| needs(own.node(), test)));
    let is_of_an_attack = matches!(on, Cue::Hits | Cue::IsHit | Cue::WouldHit | Cue::WouldBeHit);
    let asks_the_amount = asks(|node| matches!(node, Node::AmountOf(_) | Node::Detail(Detail::Amount | Detail::Lost)));
    require(!(is_of_an_attack && asks_the_amount), || {
        format!("{on} does not know the damage; test that with 'attack' on deals_damage or takes_damage")
    })?;
    let is_of_damage = matches!(on.stage(), Stage::Damage | Stage::Dropping | Stage::Landed | Stage::Fell);
    require(!(is_of_damage && asks(|node| matches!(node, Node::Detail(Detail::Roll | Detail::Total)))), || {
        format!("{on} does not know the d20; test 'critical' here, or the roll on hits")
    })
}
