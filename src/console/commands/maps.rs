use crate::{
    console::{
        args::{Args, parsed},
        command::Command,
        names,
        order::Order,
        syntax::{Slot, option, switch},
        words::{split_first, unquote},
    },
    session::{
        Refusal, Request,
        request::maps::{Fit, MapsRequest},
    },
};

pub const MAPS: &[Command] = &[
    Command {
        name: "map",
        usage: "map [FILE] [--square PIXELS] [--offset X Y] | map --remove",
        summary: "Lays a PNG, JPEG or WebP image under the board, or a Universal VTT file with its walls, doors and lights.",
        examples: &["map tower.dd2vtt", "map crypt.png --square 140"],
        slots: &[Slot::Text],
        options: &[
            option("square", "PIXELS", Slot::Text, "How wide a square is in the image."),
            option("offset", "X Y", Slot::Text, "Pixels from the image's top left corner to its first whole square."),
            switch("remove", "Takes the map away, with the walls and lights of its file."),
        ],
        parse: map,
    },
    Command {
        name: "picture",
        usage: "picture NAMES --file FILE | picture NAMES --remove",
        summary: "Puts a picture on tokens.",
        examples: &["picture Ann --file ann.png"],
        slots: &[Slot::Names],
        options: &[option("file", "FILE", Slot::Text, "A PNG, JPEG or WebP image."), switch("remove", "Takes it off.")],
        parse: |args| {
            let (option, text) = args.one_of(&["file", "remove"])?.ok_or_else(|| args.missing("--file or --remove"))?;
            let ids = names::many(args.session, args.required("a name")?)?;
            Ok(Request::Maps(MapsRequest::Portray(ids, (option == "file").then(|| unquote(text).into()))).into())
        },
    },
];

fn map(args: &Args) -> Result<Order, Refusal> {
    let offset = args.option("offset", |text| {
        let (x, y) = split_first(text);
        Ok((parsed(x.trim_end_matches(','))?, parsed(y)?))
    })?;
    let fit = Fit { square: args.option("square", parsed)?, offset };
    let request = if args.has("remove") {
        args.alone("remove").map(|()| MapsRequest::Remove)?
    } else if args.head.is_empty() && fit != Fit::default() {
        MapsRequest::Align(fit)
    } else {
        MapsRequest::Lay { file: args.file()?, fit }
    };
    Ok(Request::Maps(request).into())
}
