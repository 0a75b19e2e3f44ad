//! What a phone may send, and what it is answered. It names things as its own page shows them, and can reach
//! nothing that the page does not show.

use serde::{Deserialize, Serialize};

use crate::{
    rules::journal::Audience,
    session::{
        Refusal, Request, Session,
        request::player::{Aimed, Deed},
    },
    units::{Amount, CreatureId, Feet, Point},
    view::{Aim, Ask, Character, Choice, MOST_TARGETS, PlayersView, RealDice},
};

/// No board is this wide, in feet.
const FARTHEST: f64 = 1e6;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    /// Higher with each request of one phone, and the same when it is sent again.
    pub serial: u64,
    pub wish: Wish,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Wish {
    Join {
        character: String,
        player: String,
    },
    /// Takes back what waits for the game master.
    Withdraw,
    /// Gives up the character.
    Leave,
    Play(Play),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Play {
    Initiative(i32),
    Save(Option<u32>),
    SaveTotal(i8),
    Damage(Option<Vec<Amount>>),
    React(Named),
    Pass,
    Walk([f64; 2]),
    Act(Named),
    EndTurn,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Named {
    action: String,
    targets: Vec<String>,
    at: Option<[f64; 2]>,
    slot: Option<u32>,
    face: Option<u32>,
    total: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Done,
    /// It waits for the game master.
    Held,
    /// It has arrived before, and what became of it is no longer known.
    Repeated,
    Refused(String),
}

impl From<Refusal> for Answer {
    /// A phone has no use for advice about the console's options.
    fn from(refusal: Refusal) -> Self {
        let text = refusal.to_string();
        let useful: String = text.split_inclusive(". ").filter(|sentence| !sentence.contains("--")).collect();
        Self::Refused(Some(useful.trim()).filter(|text| !text.is_empty()).unwrap_or("That cannot be done.").into())
    }
}

/// The characters that a phone can play: the players whom the players see.
pub fn characters(session: &Session) -> impl Iterator<Item = (String, CreatureId)> {
    let viewer = session.viewer_for(Audience::Players);
    let everyone = viewer.of_arena::<crate::rules::creature::Roster>().entities().map(move |who| viewer.who(who));
    everyone.filter(move |who| viewer.knows_statistics(who)).map(|who| (who.name.to_string(), who.id))
}

pub fn character(session: &Session, name: &str) -> Option<(CreatureId, Character)> {
    let (_, id) = characters(session).find(|(own, _)| own == name)?;
    Some((id, Character::of(session.world(), session.arena(), session.entity(id)?)))
}

impl Play {
    /// The request, and the same in words for the game master.
    pub fn request(&self, session: &Session, name: &str) -> Result<(Request, String), Refusal> {
        let (id, own) = character(session, name).ok_or_else(|| Refusal::new("Your character is not in this fight."))?;
        let die = |face: &Option<u32>| face.map_or("the program's die".into(), |face| format!("a {face}"));
        let (deed, words) = match self {
            Self::Initiative(score) => (Deed::Initiative(*score), format!("initiative {score}")),
            Self::SaveTotal(total) => (Deed::SaveTotal((*total).into()), format!("saves with a total of {total}")),
            Self::Save(face) => (Deed::Save(*face), format!("saves with {}", die(face))),
            Self::Damage(None) => (Deed::Damage(None), "has the damage rolled".into()),
            Self::Damage(Some(totals)) => {
                let words: Vec<_> = totals.iter().map(Amount::to_string).collect();
                (Deed::Damage(Some(totals.clone())), format!("deals {}", words.join(" + ")))
            }
            Self::Pass => (Deed::Pass, "passes".into()),
            Self::EndTurn => (Deed::EndTurn, "ends the turn".into()),
            Self::Walk(to) => point(*to).map(|to| (Deed::Walk(to), format!("walks to {to}")))?,
            Self::Act(named) => {
                let choice = own.choices.iter().find(|choice| choice.action.as_str() == named.action);
                let choice = choice.ok_or_else(|| Refusal::new("Your character has no such action."))?;
                (Deed::Act(named.aimed(session, choice)?), named.words(&choice.title))
            }
            Self::React(named) => named.reaction(session, &own)?,
        };
        Ok((Request::Player(id, deed), words))
    }
}

fn point([x, y]: [f64; 2]) -> Result<Point, Refusal> {
    let is_near = x.abs() <= FARTHEST && y.abs() <= FARTHEST;
    is_near
        .then(|| Point { x: Feet::from_f64(x), y: Feet::from_f64(y) })
        .ok_or_else(|| Refusal::new("That is off the map."))
}

impl Named {
    fn reaction(&self, session: &Session, own: &Character) -> Result<(Deed, String), Refusal> {
        for ask in &own.asks {
            if let Ask::Offer { action, title, .. } = ask
                && action.as_str() == self.action
            {
                let aimed = Aimed { action: *action, slot: self.slot, ..Aimed::default() };
                return Ok((Deed::React(aimed), format!("reacts with {title}")));
            }
        }
        let held = own.readied.as_ref().filter(|held| held.action.as_str() == self.action);
        let held = held.ok_or_else(|| Refusal::new("That reaction is no longer on offer."))?;
        Ok((Deed::React(self.aimed(session, held)?), self.words(&held.title)))
    }

    fn aimed(&self, session: &Session, choice: &Choice) -> Result<Aimed, Refusal> {
        if let Some(why) = &choice.blocked {
            return Err(Refusal::new(why));
        }
        let (fits, wanted) = match choice.aim {
            Aim::Nothing => (self.targets.is_empty() && self.at.is_none(), "takes no target"),
            Aim::Spot => (self.targets.is_empty() && self.at.is_some(), "is aimed at a spot on the map"),
            Aim::Targets => {
                (self.at.is_none() && (1..=MOST_TARGETS as usize).contains(&self.targets.len()), "needs a target")
            }
        };
        if !fits {
            return Err(Refusal::new(format!("{} {wanted}.", choice.title)));
        }
        let given = [(self.face.is_some(), RealDice::Face), (self.total.is_some(), RealDice::Total)];
        if given.iter().any(|(is_given, dice)| *is_given && choice.real_dice != Some(*dice)) {
            return Err(Refusal::new(format!("{} takes no such roll.", choice.title)));
        }
        // One answer serves for a secret creature and for none at all.
        let view = PlayersView::of(session.world(), session.arena());
        let target = |name: &String| {
            let is_seen = view.tokens.iter().any(|token| token.seen.name == *name);
            let found = session.names().find_exact(name).filter(|_| is_seen);
            found.ok_or_else(|| Refusal::new("You see no such creature."))
        };
        Ok(Aimed {
            action: choice.action,
            targets: self.targets.iter().map(target).collect::<Result<_, _>>()?,
            at: self.at.map(point).transpose()?,
            slot: self.slot,
            face: self.face,
            total: self.total,
        })
    }

    fn words(&self, title: &str) -> String {
        let parts = [
            (!self.targets.is_empty()).then(|| format!(" on {}", self.targets.join(", "))),
            self.at.map(|[x, y]| format!(" at {x}, {y}")),
            self.slot.map(|level| format!(", at level {level}")),
            self.face.map(|face| format!(", with a {face}")),
            self.total.map(|total| format!(", for {total}")),
        ];
        format!("uses {title}{}", parts.into_iter().flatten().collect::<String>())
    }
}
