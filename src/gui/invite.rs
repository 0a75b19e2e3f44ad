//! "Invite players": the links, who plays whom, and the requests that wait for a tap.

use std::{
    net::IpAddr,
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy_egui::egui::{
    Align, Align2, Area, Color32, Context, Frame, Id, Label, Layout, Margin, Rect, ScrollArea, Sense, Stroke, Ui, vec2,
};

use super::{fight::Fight, fonts::Fallback, reply::Notice, theme, widgets};
use crate::{
    console::PhonesErrand,
    store::Store,
    web::{self, Address, Host, News, QrCode},
};

/// In real-time play the fight changes with every frame, and the phones hear of it this often.
const PLAY_INTERVAL: Duration = Duration::from_millis(50);
const MOST_CARDS: usize = 4;

pub struct Invite {
    host: Option<Host>,
    file: PathBuf,
    /// An invitation that the last run left open, to take up in the first frame.
    left_open: Option<Address>,
    /// This computer's addresses, while the dialog is open.
    addresses: Option<Vec<(IpAddr, String)>>,
    chosen: usize,
    shows_view_only: bool,
    errands: Vec<PhonesErrand>,
    problem: Option<String>,
    published: Instant,
}

impl Invite {
    pub fn new(store: &Store) -> Self {
        let file = web::file_for(store.root(), None);
        Self {
            left_open: web::was_left_open(&file).map(|socket| Address { ip: socket.ip(), port: Some(socket.port()) }),
            file,
            host: None,
            addresses: None,
            chosen: 0,
            shows_view_only: false,
            errands: Vec::new(),
            problem: None,
            published: Instant::now(),
        }
    }

    pub fn open_dialog(&mut self) {
        (self.addresses, self.chosen, self.problem) = (Some(web::local_addresses()), 0, None);
    }

    /// Returns whether the line was one for the phones.
    pub fn run(&mut self, fight: &mut Fight, line: &str) -> bool {
        let Some((host, errand)) = self.host.as_mut().zip(crate::console::phones_errand(&fight.session, line)) else {
            return false;
        };
        fight.notice = match host.obey(&mut fight.session, errand) {
            Ok(reply) => Notice::reply(Some(line), &reply),
            Err(refusal) => Some(Notice::problem(&refusal.to_string())),
        };
        true
    }

    fn listen(&mut self, ctx: &Context, fight: &Fight, address: Address) {
        let ctx = ctx.clone();
        let invited = Host::invite(&fight.session, address, Some(self.file.clone()), move || ctx.request_repaint());
        self.problem = invited.as_ref().err().map(ToString::to_string);
        self.host = invited.ok();
    }

    /// Carries out what the phones and the dialog have asked, saves, and only then answers.
    pub fn attend(&mut self, ctx: &Context, fight: &mut Fight, fonts: &mut Fallback, is_playing: bool) {
        if let Some(address) = self.left_open.take() {
            self.listen(ctx, fight, address);
            let lost = self.problem.as_ref().map(|why| format!("The phones are not connected again. {why}"));
            fight.notice = lost.map(|text| Notice::problem(&text)).or(fight.notice.take());
        }
        let Some(host) = &mut self.host else { return };
        let is_asked = host.has_letters() || !self.errands.is_empty();
        if is_asked {
            fight.hold_gesture(false);
            // A request that its phone has withdrawn since it was drawn needs no word.
            self.errands.drain(..).for_each(|errand| drop(host.obey(&mut fight.session, errand)));
            host.attend(&mut fight.session);
            fight.save();
            ctx.request_repaint();
        }
        if is_asked || !is_playing || self.published.elapsed() >= PLAY_INTERVAL {
            host.publish(&fight.session);
            self.published = Instant::now();
        }
        for news in host.take_news() {
            match news {
                News::Asked(_, words) => fonts.cover(ctx, &words),
                News::Did(words, _) if fight.notice.is_none() => fonts.cover(ctx, &words),
                News::Did(..) => drop(fight.notice.take_if(|notice| !notice.is_problem)),
                News::Trouble(refusal) => fight.notice = Some(Notice::problem(&refusal.to_string())),
            }
        }
    }

    pub fn show(&mut self, ctx: &Context, fight: &Fight) {
        if self.addresses.is_none() {
            return self.cards(ctx);
        }
        let is_open = widgets::dialog(ctx, "Invite players", 660.0, |ui| match self.host {
            Some(_) => self.invitation(ui),
            None => self.networks(ui, fight),
        });
        if !is_open {
            self.addresses = None;
        }
    }

    /// What waits for a tap, over the top of the board.
    fn cards(&mut self, ctx: &Context) {
        let Some(host) = self.host.as_ref().filter(|host| !host.lobby().pending.is_empty()) else { return };
        Area::new(Id::new("phones")).anchor(Align2::CENTER_TOP, [30.0, 60.0]).show(ctx, |ui| {
            let frame = Frame::new().fill(theme::CARD).stroke(Stroke::new(1.5, theme::PARTY)).corner_radius(8);
            frame.inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| {
                ui.set_width(350.0);
                ui.label(widgets::caption("From the phones").color(theme::PARTY));
                pending(ui, host, &mut self.errands);
            });
        });
    }

    fn networks(&mut self, ui: &mut Ui, fight: &Fight) {
        ui.label(
            "Players open a link on their phones, with nothing to install. Nothing listens until you invite them.",
        );
        widgets::section(ui, "The network that they are on");
        let addresses = self.addresses.as_deref().unwrap_or_default();
        for (place, (ip, name)) in addresses.iter().enumerate() {
            ui.radio_value(&mut self.chosen, place, format!("{ip} ({name})"));
        }
        let chosen = addresses.get(self.chosen).map(|(ip, _)| Address { ip: *ip, port: None });
        self.problem.iter().for_each(|problem| drop(ui.colored_label(theme::DAMAGE, problem)));
        ui.add_space(8.0);
        if ui.add(widgets::primary("Invite", theme::TURN)).clicked()
            && let Some(address) = chosen
        {
            self.listen(ui.ctx(), fight, address);
        }
    }

    fn invitation(&mut self, ui: &mut Ui) {
        let Some(host) = &self.host else { return };
        widgets::tabs(ui, &mut self.shows_view_only, &[(false, "For players"), (true, "View only")]);
        let link = &host.links()[usize::from(self.shows_view_only)];
        ui.horizontal_top(|ui| {
            QrCode::of(link).inspect(|code| draw_code(ui, code));
            ui.add_space(10.0);
            ui.vertical(|ui| {
                let height = (ui.ctx().content_rect().height() - 280.0).min(330.0);
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    table(ui, host, &mut self.errands);
                });
            });
        });
        ui.add(Label::new(theme::strong(link).monospace()).selectable(true));
        if host.is_loopback() {
            ui.label(theme::muted("Only this computer can open it. For phones, stop and pick a network."));
        }
        let stops = ui.horizontal(|ui| {
            if ui.add(widgets::primary("Copy the link", theme::TURN)).clicked() {
                ui.ctx().copy_text(link.clone());
            }
            if ui.button("Revoke the links").on_hover_text("Makes new ones. Everyone must join again.").clicked() {
                self.errands.push(PhonesErrand::Revoke);
            }
            ui.button("Stop").on_hover_text("Stops listening. The links work again when you next invite.").clicked()
        });
        if let Some(host) = self.host.take_if(|_| stops.inner) {
            host.close();
        }
    }
}

fn table(ui: &mut Ui, host: &Host, errands: &mut Vec<PhonesErrand>) {
    let lobby = host.lobby();
    ui.label(widgets::caption("Their requests"));
    ui.horizontal(|ui| {
        for (holds, label) in [(false, "Apply at once"), (true, "Wait for my tap")] {
            if ui.radio(lobby.invitation.holds == holds, label).clicked() {
                errands.push(PhonesErrand::Hold(holds));
            }
        }
    });
    pending(ui, host, errands);
    widgets::section(ui, "Playing");
    if lobby.invitation.seats.is_empty() {
        ui.label(theme::muted("Nobody yet. Each picks a character, and you allow it."));
    }
    for seat in &lobby.invitation.seats {
        row(ui, &seat.label(), |ui| {
            if ui.add(widgets::small_button("Remove")).clicked() {
                errands.push(PhonesErrand::Remove(seat.character.clone()));
            }
        });
    }
    if !lobby.recent.is_empty() {
        widgets::section(ui, "Lately");
        lobby.recent.iter().rev().for_each(|words| drop(ui.label(theme::muted(words))));
    }
}

fn pending(ui: &mut Ui, host: &Host, errands: &mut Vec<PhonesErrand>) {
    let all = &host.lobby().pending;
    for own in all.iter().take(MOST_CARDS) {
        ui.push_id(own.number, |ui| {
            row(ui, &own.words, |ui| {
                let (denies, allows) =
                    (ui.button("Deny").clicked(), ui.add(widgets::primary("Allow", theme::PARTY)).clicked());
                if denies || allows {
                    errands.push(PhonesErrand::Decide { which: own.number.to_string(), allow: allows });
                }
            });
        });
    }
    if all.len() > MOST_CARDS {
        ui.label(theme::muted(format!("and {} more", all.len() - MOST_CARDS)));
    }
}

/// Words on the left, in the room that the buttons on the right leave.
fn row(ui: &mut Ui, words: &str, buttons: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center), |ui| {
        buttons(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(words).wrap()));
    });
}

/// Each square is a whole number of pixels, so that no seam shows between two.
fn draw_code(ui: &mut Ui, code: &QrCode) {
    let scale = ui.pixels_per_point();
    let square = (280.0 * scale / code.width as f32).floor() / scale;
    let (whole, _) = ui.allocate_exact_size(vec2(square, square) * code.width as f32, Sense::hover());
    ui.painter().rect_filled(whole, 6, Color32::WHITE);
    for (x, y) in
        (0..code.width).flat_map(|y| (0..code.width).map(move |x| (x, y))).filter(|(x, y)| code.is_dark(*x, *y))
    {
        let corner = whole.min + vec2(x as f32, y as f32) * square;
        ui.painter().rect_filled(Rect::from_min_size(corner, vec2(square, square)), 0, Color32::BLACK);
    }
}
