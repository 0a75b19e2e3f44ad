"""Paints the sample maps from the walls and zones in their encounter files. It needs Pillow and NumPy."""

import math
import random
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

HERE = Path(__file__).parent
# Painted at twice the size that is kept, for smooth edges.
SQUARE = 128
SIZE = (26 * SQUARE, 20 * SQUARE)
INK = (28, 25, 24)


def pixel(x, y):
    return ((x + 2.5) / 5 * SQUARE, (2.5 - y) / 5 * SQUARE)


def at(column, row):
    return (column * SQUARE, row * SQUARE)


def shade(colour, factor):
    return tuple(min(255, int(part * factor)) for part in colour)


def box(centre, radius):
    return [centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius]


def blob(centre, radius, corners=9, roughness=0.25):
    turn = random.random() * math.tau
    rays = [(turn + math.tau * i / corners, radius * (1 - roughness * random.random())) for i in range(corners)]
    return [(centre[0] + length * math.cos(angle), centre[1] + length * math.sin(angle)) for angle, length in rays]


def noise(*cells):
    """Clouds between 0 and 1, with features of these sizes in pixels."""
    def layer(cell):
        coarse = np.random.randint(0, 256, (SIZE[1] // cell + 2, SIZE[0] // cell + 2), np.uint8)
        return np.asarray(Image.fromarray(coarse).resize(SIZE, Image.BICUBIC), np.float32) / 255
    return sum(layer(cell) for cell in cells) / len(cells)


def texture(dark, light, cells=(400, 120, 30, 8)):
    share = np.clip((noise(*cells) - 0.5) * 2.2 + 0.5, 0, 1)
    return Image.composite(Image.new("RGB", SIZE, light), Image.new("RGB", SIZE, dark), grey(share))


def grey(shares):
    return Image.fromarray((shares * 255).astype(np.uint8))


def blur(mask, radius):
    return mask.reduce(4).filter(ImageFilter.GaussianBlur(radius / 4)).resize(SIZE, Image.BILINEAR)


def mask_of(paint):
    mask = Image.new("L", SIZE)
    paint(ImageDraw.Draw(mask))
    return mask


def ragged(mask, radius=24, softness=30):
    level = np.asarray(blur(mask, radius), np.float32) / 255 + (noise(60, 18) - 0.5) * 0.9
    return grey(np.clip((level - 0.5) * softness + 0.5, 0, 1))


class Map:
    def __init__(self, name, ground):
        text = (HERE / f"{name}.ron").read_text()
        numbers = lambda part: [float(number) for number in re.findall(r"-?[\d.]+", part)]
        points = lambda part: [pixel(*pair) for pair in zip(numbers(part)[::2], numbers(part)[1::2])]
        walls = re.findall(r'"(\w+)": \(through: \[(.*?)\](?:, kind: (\w+))?', text, re.S)
        self.walls = {wall: (points(through), kind or "wall") for wall, through, kind in walls}
        self.rects = {zone: points(ends) for zone, ends in re.findall(r'"(\w+)": \(rect: \((.*?\))\)', text)}
        spheres = [(zone, numbers(rest)) for zone, rest in re.findall(r'"(\w+)": \(sphere: \((.*?)\)', text)]
        self.spheres = {zone: (pixel(x, y), radius / 5 * SQUARE) for zone, (x, y, radius) in spheres}
        self.name, self.image = name, ground
        self.pen = ImageDraw.Draw(ground, "RGBA")

    def tint(self, mask, colour, strength):
        self.image.paste(colour, mask=mask.point(lambda level: level * strength))

    def disc(self, zone):
        centre, radius = self.spheres[zone]
        return mask_of(lambda pen: pen.ellipse(box(centre, radius + 30), 255))

    def within(self, zone):
        if zone in self.rects:
            return tuple(random.uniform(*ends) for ends in zip(*self.rects[zone]))
        (x, y), radius = self.spheres[zone]
        angle, length = random.random() * math.tau, radius * math.sqrt(random.random())
        return (x + length * math.cos(angle), y + length * math.sin(angle))

    def anywhere(self, count):
        return [(random.uniform(0, SIZE[0] - 1), random.uniform(0, SIZE[1] - 1)) for _ in range(count)]

    def stone(self, centre, radius, colour=(128, 122, 114)):
        colour, outline = shade(colour, random.uniform(0.75, 1.15)), blob(centre, radius, 7, 0.35)
        self.pen.polygon([(x + radius / 4, y + radius / 3) for x, y in outline], (0, 0, 0, 70))
        self.pen.polygon(outline, colour)
        self.pen.line(outline + outline[:1], shade(colour, 0.4), 3)
        self.pen.polygon(blob((centre[0] - radius / 5, centre[1] - radius / 5), radius / 2, 5), shade(colour, 1.15))

    def planks(self, left, top, right, bottom, width=32, colour=(134, 98, 60)):
        self.pen.rectangle([left + 8, top + 10, right + 8, bottom + 10], (0, 0, 0, 90))
        for x in np.arange(left, right - 1, width):
            self.pen.rectangle([x, top, min(x + width, right), bottom], shade(colour, random.uniform(0.8, 1.15)), INK, 2)

    def bush(self, centre, radius, colour):
        self.pen.ellipse(box((centre[0] + radius / 5, centre[1] + radius / 4), radius), (0, 0, 0, 60))
        for size, light in [(0.75, 0.65), (0.58, 0.85), (0.36, 1.1)]:
            for x, y in blob(centre, radius * size, 13, 0.5):
                leaves = blob((x - radius * (0.75 - size) / 3, y - radius * (0.75 - size) / 3), radius * 0.36, 11, 0.35)
                self.pen.polygon(leaves, shade(colour, light * random.uniform(0.88, 1.12)))

    def grass(self):
        for x, y in self.anywhere(5000):
            colour = shade((96, 128, 62), random.uniform(0.6, 1.3))
            for lean in (-7, 0, 7):
                self.pen.line([(x + lean / 2, y), (x + lean * 1.4, y - random.uniform(10, 20))], colour, 3)

    def road(self, line, width):
        mask = ragged(mask_of(lambda pen: pen.line(line, 255, width, "curve")), 50, 5)
        self.image.paste(texture((112, 92, 64), (160, 138, 100)), mask=mask)
        for side in (-50, 50):
            ruts = mask_of(lambda pen: pen.line([(x, y + side) for x, y in line], 255, 20, "curve"))
            self.tint(blur(ruts, 8), (70, 54, 36), 0.4)
        for spot in self.anywhere(900):
            if mask.getpixel(spot) > 100:
                self.stone(spot, random.uniform(4, 11))

    def save(self):
        self.image.reduce(2).save(HERE / f"{self.name}.webp", quality=72, method=6)


def cave():
    m = Map("cave", texture((84, 76, 68), (140, 128, 112)))
    for x, y in m.anywhere(170):
        steps = np.cumsum(np.random.normal(np.random.normal(0, 12, 2), 12, (7, 2)), axis=0)
        m.pen.line([(x + dx, y + dy) for dx, dy in steps], (40, 34, 30, 130), 3)
    for spot in m.anywhere(500):
        m.stone(spot, random.uniform(4, 13))
    pool = ragged(m.disc("pool"), 50)
    m.tint(blur(pool, 24), (30, 34, 34), 0.9)
    m.image.paste(texture((30, 78, 96), (62, 128, 140), (200, 50)), mask=pool)
    for _ in range(130):
        m.stone(m.within("rubble"), random.uniform(10, 34))
    rects = [ends for zone, ends in m.rects.items() if zone.startswith("chasm")] + [[at(12, 9), at(14, 11)]]
    chasm = mask_of(lambda pen: [pen.rectangle(ends, 255) for ends in rects])
    edge = ragged(chasm, 34)
    m.tint(blur(edge, 10), INK, 1)
    m.image.paste(texture((34, 32, 38), (78, 70, 68), (40, 12)), mask=edge)
    m.tint(ImageChops.multiply(edge, blur(chasm, 50).point(lambda level: max(0, min(255, level * 3 - 400)))), (4, 5, 12), 1)
    m.planks(*at(11.7, 9.1), *at(14.3, 10.9), 37)
    for row in (9.1, 10.9):
        m.pen.line([at(11.55, row), at(14.45, row)], (196, 170, 116), 9)
        for column in (11.55, 14.45):
            m.pen.ellipse(box(at(column, row), 17), (96, 68, 42), INK, 4)
    for row in (7.05, 7.7, 8.35):
        m.planks(*at(16.7, row), *at(17.3, row + 0.6), 19)
    for column, row in [(22, 3.6), (22.6, 6.4), (18.6, 2.6)]:
        m.pen.rounded_rectangle([at(column, row), at(column + 1.3, row + 0.6)], 22, (122, 84, 66), INK, 4)
    fire = m.spheres["campfire"][0]
    m.tint(blur(mask_of(lambda pen: pen.ellipse(box(fire, 300), 255)), 170), (255, 160, 70), 0.42)
    for spot in blob(fire, 52, 11, 0.05):
        m.stone(spot, 16)
    for radius, colour in [(42, (196, 70, 24)), (30, (250, 150, 40)), (16, (255, 232, 150))]:
        m.pen.polygon(blob(fire, radius, 14, 0.5), colour)
    caps = [at(8.5, 10.5), at(5, 7), at(10.4, 13.2), at(9.8, 4.2)]
    m.tint(blur(mask_of(lambda pen: [pen.ellipse(box(cap, 110), 255) for cap in caps]), 90), (110, 230, 210), 0.45)
    for spot in [spot for cap in caps for spot in blob(cap, 60, 8, 0.9)]:
        m.pen.ellipse(box(spot, random.uniform(8, 17)), (150, 238, 220), (30, 90, 90), 3)
    rock = mask_of(lambda pen: (pen.rectangle([(0, 0), SIZE], 255), pen.polygon(m.walls["rock"][0], 0),
                                [pen.polygon(m.walls[name][0], 255) for name in ("west_pillar", "east_pillar")]))
    m.tint(blur(rock, 46), (8, 8, 10), 1)
    m.image.paste(texture((22, 21, 24), (48, 45, 48), (140, 40, 10)), mask=rock)
    for line in [line for line, kind in m.walls.values() if kind == "wall"]:
        for start, end in zip(line, line[1:]):
            for spot in np.linspace(start, end, int(math.dist(start, end) / 30) + 1):
                m.stone(tuple(spot + np.random.normal(0, 6, 2)), random.uniform(20, 36), (80, 75, 74))
    m.save()


def keep():
    m = Map("keep", texture((62, 90, 48), (112, 136, 70)))
    m.grass()
    m.road([at(-1, 10.6), at(4, 10.2), at(8, 10), at(12, 10)], 280)
    m.image.paste(texture((66, 52, 36), (104, 86, 58), (60, 14)), mask=ragged(m.disc("mud"), 50, 6))
    for spot in [(1.2, 1.5), (3.4, 0.8), (0.8, 18), (8, 0.7), (2.4, 19.2), (25.4, 19.3)]:
        m.bush(at(*spot), random.uniform(90, 150), (62, 104, 52))
    for row in range(4, 36):
        for column in range(21, 48):
            left, right = max(11, (column + row % 2 / 2) / 2), min(24, (column + 1 + row % 2 / 2) / 2)
            if left < right:
                colour = shade((142, 136, 126), random.uniform(0.86, 1.08))
                m.pen.rectangle([at(left, row / 2), at(right, row / 2 + 0.5)], colour, (92, 88, 82), 2)
    for top in (2, 13):
        for row in range(top, top + 5):
            m.planks(*at(11, row), *at(16.95, row + 1), 43, (128, 100, 70))
    m.pen.rectangle([at(18.2, 4), at(21.8, 11)], (122, 40, 40), (196, 160, 84), 10)
    m.planks(*at(19.3, 5.1), *at(20.7, 9.9), 45, (112, 76, 46))
    for row in np.arange(5.6, 9.9, 0.95):
        for column, seat in [(19.6, 19), (20.4, 21)]:
            m.pen.ellipse(box(at(column, row), 18), (206, 202, 190), INK, 2)
            m.pen.ellipse(box(at(seat, row), 26), (98, 68, 42), INK, 3)
    for row in (13.5, 14.7, 15.9, 17.0):
        m.pen.rounded_rectangle([at(15.4, row), at(16.8, row + 0.7)], 10, (84, 100, 126), INK, 4)
        m.pen.rounded_rectangle([at(16.4, row + 0.1), at(16.72, row + 0.6)], 10, (220, 214, 198))
    for column, row in [(17.5, 16.9), (19, 17), (22.6, 16.9), (15.6, 2.4)]:
        m.planks(*at(column, row), *at(column + 1, row + 0.6), 26)
    for spot in [(23.3, 2.7), (22.6, 2.6), (23.4, 3.4), (17.7, 14.7), (11.7, 12.4), (16.4, 6.3)]:
        m.pen.ellipse(box(at(*spot), 40), (124, 90, 54), INK, 5)
        m.pen.ellipse(box(at(*spot), 28), None, (70, 60, 54), 4)
    m.tint(grey(np.clip((noise(300, 70, 12) - 0.45) * 2, 0, 1)), (30, 28, 20), 0.35)
    solid = [line for line, kind in m.walls.values() if kind in ("wall", "slit", "window")]
    m.tint(blur(mask_of(lambda pen: [pen.line(line, 255, 90) for line in solid]), 30), (0, 0, 0), 0.6)
    for line, kind in m.walls.values():
        for start, end in zip(line, line[1:]):
            count = int(math.dist(start, end) / (24 if kind == "half" else 42))
            for index, spot in enumerate(np.linspace(start, end, count + 1)):
                if kind == "half":
                    m.stone(tuple(spot + np.random.normal(0, 5, 2)), random.uniform(18, 27))
                elif kind == "wall" or (kind != "door" and index in (0, count)):
                    m.pen.rectangle(box(spot, 24), shade((96, 96, 102), random.uniform(0.8, 1.2)), INK, 3)
    m.save()


def forest_road():
    m = Map("forest_road", texture((42, 68, 42), (92, 116, 62)))
    m.grass()
    for spot in m.anywhere(1500):
        m.pen.polygon(blob(spot, 9, 4), shade((150, 112, 52), random.uniform(0.6, 1.2)))
    m.road([at(x / 2, 10.2 - (x / 2 - 12) * 0.13 + math.sin(x / 7) * 0.7) for x in range(-2, 56)], 380)
    for zone, colour in [("brambles", (74, 84, 48)), ("thicket", (52, 96, 56)), ("ferns", (78, 124, 60))]:
        for _ in range(26):
            m.bush(m.within(zone), random.uniform(40, 66), colour)
    for column, row in [(12.2, 8.88), (13.3, 8.88), (12.2, 9.98)]:
        m.pen.rounded_rectangle([at(column, row), at(column + 0.6, row + 0.14)], 6, (58, 44, 32), INK, 3)
    for row in (9.2, 9.8):
        m.pen.line([at(14, row), at(14.9, row + 0.15)], (96, 68, 42), 11)
    m.planks(*at(12, 9), *at(14, 10))
    m.pen.ellipse(box(at(13.9, 10.7), 40), None, (70, 50, 34), 10)
    for spot in [(12.5, 9.4), (13.1, 9.6), (11.5, 10.4)]:
        m.stone(at(*spot), 36, (196, 178, 136))
    for colour, width in [(INK, 54), ((92, 68, 46), 46), ((118, 90, 60), 16)]:
        m.pen.line(m.walls["log"][0], colour, width)
    for name, (line, _) in m.walls.items():
        if name.startswith("tree"):
            m.bush((line[0][0], line[1][1]), random.uniform(135, 175), (48, 98, 58))
    for zone in [zone for zone in m.spheres if "fog" in zone]:
        m.tint(ImageChops.multiply(blur(m.disc(zone), 60), grey(0.45 + noise(160, 60) * 0.55)), (214, 222, 226), 0.7)
    m.tint(grey(noise(500, 200) ** 2), (200, 210, 214), 0.3)
    m.save()


for paint in (cave, keep, forest_road):
    random.seed(1)
    np.random.seed(1)
    paint()
