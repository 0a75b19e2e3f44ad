//! From fight to fight: saved parties, prepared encounters and paused fights.

use super::lookup;
use crate::{
    rules::{
        arena::{Clock, Phase, TurnOrder},
        journal::Audience,
    },
    session::{Campaign, Enlist, Kept, Path, Recruits, Refusal, Reply, Request, Session, Shelf, fields, save},
    units::CreatureId,
    view::{Line, Tone, difficulty, words},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Errand {
    List(&'static [Shelf]),
    /// With no members named, every player on the board.
    SaveParty(String, Option<Vec<CreatureId>>),
    /// Puts a party on the board and, if there is one, into the combat, as one step.
    AddParty(String),
    /// Keeps the board as a prepared encounter.
    Prepare(String),
    /// Opens a prepared encounter, on new dice.
    /// The party comes along, unless it is to be `fresh`.
    Run {
        name: String,
        fresh: bool,
    },
    Rename(Shelf, String, String),
    Resume(String),
    Delete(Shelf, String),
}

pub fn run_errand(session: &mut Session, errand: Errand) -> Result<Reply, Refusal> {
    let no_folder = || Refusal::new("Parties and encounters are kept in the data folder, and there is none here.");
    let campaign = session.campaign.clone().ok_or_else(no_folder)?;
    let is_gm = session.viewer().is_gm();
    // What a game master calls an encounter may give it away.
    let named = |kept: &Kept| if is_gm { format!(" {} ({})", kept.name, kept.detail) } else { String::new() };
    match errand {
        Errand::List(_) if !is_gm => Ok(Reply::of(["The lists are for the game master's eyes."])),
        Errand::List(shelves) => Ok(Reply::of(shelves.iter().flat_map(|shelf| listing(&*campaign, *shelf)))),
        Errand::SaveParty(name, members) => {
            let mut rows = lookup::roster(session, Audience::Gm);
            rows.retain(|row| members.as_ref().map_or(row.is_player, |members| members.contains(&row.id)));
            if rows.is_empty() {
                return Err(Refusal::new("No player is on the board. Name the members with --with."));
            }
            let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
            let healths: Vec<_> = rows.iter().take(12).map(|row| format!("{} {}", row.name, row.detail)).collect();
            let kept = campaign.put(
                Shelf::Parties,
                &name,
                &healths.join(", "),
                &save::with_pictures(session.world(), save::party_text(session.world(), session.undo(), &ids)),
            )?;
            Ok(Reply::of([format!("Saved the party{}", named(&kept))]))
        }
        Errand::AddParty(name) => add_party(session, &campaign.find(Shelf::Parties, &name)?),
        Errand::Prepare(name) => {
            let kept = campaign.put(
                Shelf::Prepared,
                &name,
                &[Some(words::describe(session.viewer())), difficulty::summary(session.world(), session.arena())]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" · "),
                &save::with_pictures(session.world(), save::board_text(session.world(), session.undo())),
            )?;
            Ok(Reply::of([format!("Prepared the encounter{}", named(&kept))]))
        }
        Errand::Run { name, fresh } => {
            let kept = campaign.find(Shelf::Prepared, &name)?;
            let company = if fresh { session.company().without_party() } else { session.company() };
            let mut reply = session.load_with(kept.path.clone(), &company.titled(&kept.name))?;
            // Otherwise every run would throw the dice that the encounter was saved with.
            session.reseed(rand::random());
            reply.lines.insert(0, format!("Opened the encounter{}", named(&kept)).into());
            Ok(reply)
        }
        Errand::Rename(shelf, name, new) => {
            campaign.rename(shelf, &campaign.find(shelf, &name)?, &new)?;
            Ok(Reply::of([if is_gm { format!("It is now called {new}.") } else { "Renamed.".into() }]))
        }
        Errand::Resume(name) => {
            let kept = campaign.find(Shelf::Paused, &name)?;
            let loaded = session.execute(Request::Load(kept.path.clone()))?;
            Ok(Reply { changed: loaded.changed, ..Reply::of([format!("Resumed the fight{}", named(&kept))]) })
        }
        Errand::Delete(shelf, name) => {
            let kept = campaign.find(shelf, &name)?;
            campaign.discard(shelf, &kept)?;
            Ok(Reply::of([format!("Deleted{}. A backup stays in the data folder.", named(&kept))]))
        }
    }
}

fn add_party(session: &mut Session, party: &Kept) -> Result<Reply, Refusal> {
    let include = Request::Include(party.path.clone());
    // A trial on an empty board tells who is in it, so that nobody arrives twice.
    let mut trial = Session::with_setup(0, session.setup().clone());
    trial.execute(include.clone())?;
    let members = lookup::roster(&trial, Audience::Gm);
    let present = lookup::roster(session, Audience::Gm);
    let is_member = |row: &&lookup::Row| row.is_player && members.iter().any(|member| member.name == row.name);
    let stale: Vec<_> = present.iter().filter(is_member).collect();
    // An encounter is prepared with the party on the board, and run with the party as it is by then.
    let (order, clock) = (session.of_arena::<TurnOrder>(), session.of_arena::<Clock>());
    let has_begun = order.is_running() || (clock.is_realtime() && !clock.time.is_zero());
    if let Some(row) = stale.first().filter(|_| has_begun) {
        return Err(Refusal::new(format!(
            "{} is already in this fight. Delete them first.",
            session.names().name(row.id)
        )));
    }
    let first = session.of_arena::<crate::rules::creature::NextId>().0;
    let living = (first..).map(CreatureId).zip(&members).filter(|(_, member)| member.can_join).map(|(id, _)| id);
    let living: Vec<_> = living.collect();
    let joins = session.of_arena::<TurnOrder>().phase != Phase::Idle && !living.is_empty();
    let enlist = joins.then(|| Request::Add(Enlist::new(Recruits::Creatures(living))));
    let take_place = |(id, member): (u32, &lookup::Row)| {
        let elder = session.entity(stale.iter().find(|row| row.name == member.name)?.id)?;
        let kept = ["x", "y", "facing", "initiative", "surprised"].into_iter().filter_map(|field| {
            let value = fields::find(session.world(), session.arena(), field, false).ok()?.get(
                session.world(),
                session.arena(),
                elder,
            );
            let is_set = !matches!(value.as_str(), "none" | "false");
            is_set.then(|| Request::Set(Path::Creatures(vec![CreatureId(id)], field.into()), value))
        });
        Some(kept.collect::<Vec<_>>()).filter(|_| member.can_join)
    };
    let moves: Vec<_> = (first..).zip(&members).filter_map(take_place).flatten().collect();
    let delete = (!stale.is_empty()).then(|| Request::Delete(stale.iter().map(|row| row.id).collect()));
    let replaced = if stale.is_empty() { "" } else { ", in place of its namesakes" };
    let mut reply =
        session.execute(Request::Batch(delete.into_iter().chain([include]).chain(enlist).chain(moves).collect()))?;
    reply.lines = vec![format!("The party {} is on the board{replaced}.", party.name).into()];
    Ok(reply)
}

fn listing(campaign: &dyn Campaign, shelf: Shelf) -> Vec<Line> {
    let heading = match shelf {
        Shelf::Parties => "Parties",
        Shelf::Prepared => "Prepared encounters",
        Shelf::Paused => "Paused fights, the last played first",
    };
    let rows = campaign
        .list(shelf)
        .into_iter()
        .map(|kept| Line::from(format!("  {}  ", kept.name)).then(Tone::Dim, kept.detail));
    let mut lines: Vec<_> = [Line::toned(Tone::Strong, heading)].into_iter().chain(rows).collect();
    if lines.len() == 1 {
        lines.push(Line::toned(Tone::Dim, "  none"));
    }
    lines
}
