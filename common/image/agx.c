/* AgX is Troy Sobotka's. Blender has Eary Chow's version, whose constants are published at
 * github.com/EaryChow/AgX_LUT_Gen. Blender does not evaluate it for each pixel, but interpolates a table that
 * is coarse enough to show in saturated colours. So it is computed here at the nodes of that same grid. */
#include "common/image/agx.h"

#include <math.h>
#include <pthread.h>

#include "common/base/parallel.h"

#define MIDDLE_GREY 0.18
/* The sigmoid's input spans these stops around middle grey. The grid begins with it and goes on further. */
#define STOPS_BELOW 10.0
#define STOPS_ABOVE 6.5
#define GRID_STOPS 25.0
/* The sigmoid's output and the nodes are encoded with this power, which is that of BT.1886. */
#define GAMMA 2.4
/* The sigmoid's slope at middle grey, over its whole span. */
#define CONTRAST 2.4
/* A curve for each channel shifts hues. This much of the shift is kept. */
#define HUE_SHIFT_KEPT 0.4

enum { GRID_SIZE = 57 };

typedef struct Rgb {
    double r, g, b;
} Rgb;

/* Its rows. */
typedef Rgb Matrix[3];

static const Matrix E_GAMUT_TO_REC2020 = {{1.1375808, 0.0083504, -0.1459312},
                                          {-0.0190875, 1.2153352, -0.1962478},
                                          {-0.0973111, -0.1008732, 1.1981844}};
static const Matrix REC2020_TO_REC709 = {{1.6604910, -0.5876411, -0.0728499},
                                         {-0.1245505, 1.1328999, -0.0083494},
                                         {-0.0181508, -0.1005789, 1.1187297}};

/* The primaries are drawn in before the sigmoid, so that bright colours fade to white, and let out after it.
 */
static const Matrix INSET = {
    {0.8566272, 0.0951212, 0.0482516}, {0.1373190, 0.7612420, 0.1014390}, {0.1118982, 0.0767994, 0.8113024}};
static const Matrix OUTSET = {{1.1271006, -0.1106066, -0.0164939},
                              {-0.1413298, 1.1578237, -0.0164939},
                              {-0.1413298, -0.1106066, 1.2519364}};

/* AgX weighs luminance by the CIE 2015 observer. The second is the first in other primaries. */
static const Rgb REC2020_LUMINANCE = {0.2658180, 0.5984699, 0.1357121};
static const Rgb REC709_LUMINANCE = {0.2103524, 0.6497911, 0.1398565};

static double dot(Rgb a, Rgb b) {
    return a.r * b.r + a.g * b.g + a.b * b.b;
}

static Rgb transform(const Matrix matrix, Rgb colour) {
    return (Rgb){dot(matrix[0], colour), dot(matrix[1], colour), dot(matrix[2], colour)};
}

static double min_channel(Rgb colour) {
    return fmin(colour.r, fmin(colour.g, colour.b));
}

static double max_channel(Rgb colour) {
    return fmax(colour.r, fmax(colour.g, colour.b));
}

/* Luminance may be negative outside a gamut, so its excess over the least channel is counted twice. */
static double rec2020_brightness(Rgb colour) {
    return 2 * dot(REC2020_LUMINANCE, colour) - min_channel(colour);
}

/* The same, except that the excess fades out as the luminance nears 1. */
static double rec709_brightness(Rgb colour) {
    const double fade_power = 0.08;
    double luminance = dot(REC709_LUMINANCE, colour);
    return luminance + (luminance - min_channel(colour)) * (1 - pow(fmin(fmax(luminance, 0), 1), fade_power));
}

/* The lower guard rail: white is added until no channel is negative, and the brightness is then put back. */
static Rgb into_gamut(Rgb colour, double (*brightness)(Rgb)) {
    double white = -min_channel(colour);
    if (white <= 0)
        return colour;
    Rgb raised = {colour.r + white, colour.g + white, colour.b + white};
    double scale = fmin(brightness(colour) / brightness(raised), 1);
    return (Rgb){scale * raised.r, scale * raised.g, scale * raised.b};
}

static double power_3_2(double value) {
    return value * sqrt(value);
}

/* Jed Smith's sigmoid over stops, with a toe and a shoulder of power 3/2. It passes through middle grey, and
 * reaches black and white at the ends of its span. It takes and gives linear light. */
static double tone_curve(double linear) {
    const double pivot = pow(MIDDLE_GREY, 1 / GAMMA), slope = CONTRAST / (STOPS_BELOW + STOPS_ABOVE);
    double stops = log2(linear / MIDDLE_GREY);
    if (!(stops > -STOPS_BELOW))
        return 0;
    double run = stops < 0 ? STOPS_BELOW : STOPS_ABOVE, rise = stops < 0 ? pivot : 1 - pivot;
    double bend = 1 / power_3_2(rise) - 1 / power_3_2(slope * run), line = slope * stops;
    return pow(pivot + line / pow(1 + bend * power_3_2(fabs(line)), 2.0 / 3), GAMMA);
}

/* As in HSV, in sixths of a turn from red. */
static double hue_of(Rgb colour) {
    double max = max_channel(colour), chroma = max - min_channel(colour);
    if (chroma == 0)
        return 0;
    return max == colour.r   ? (colour.g - colour.b) / chroma
           : max == colour.g ? (colour.b - colour.r) / chroma + 2
                             : (colour.r - colour.g) / chroma + 4;
}

/* How much of the chroma a channel has, at a hue that lies so far from its own. */
static double hue_share(double distance) {
    return fmin(fmax(2 - fabs(remainder(distance, 6)), 0), 1);
}

static Rgb with_hue(Rgb colour, double hue) {
    double min = min_channel(colour), chroma = max_channel(colour) - min;
    return (Rgb){min + chroma * hue_share(hue), min + chroma * hue_share(hue - 2),
                 min + chroma * hue_share(hue - 4)};
}

/* From the scene's light in FilmLight's E-Gamut to the screen's in Rec. 709. */
static Rgb agx(Rgb light) {
    Rgb inset = transform(INSET, into_gamut(transform(E_GAMUT_TO_REC2020, light), rec2020_brightness));
    Rgb curved = {tone_curve(inset.r), tone_curve(inset.g), tone_curve(inset.b)};
    double hue = hue_of(inset);
    curved = with_hue(curved, hue + HUE_SHIFT_KEPT * remainder(hue_of(curved) - hue, 6));
    return into_gamut(transform(REC2020_TO_REC709, transform(OUTSET, curved)), rec709_brightness);
}

static uint16_t encode(double linear) {
    return (uint16_t)lround(UINT16_MAX * pow(fmin(fmax(linear, 0), 1), 1 / GAMMA));
}

static void fill_slice(void *table, size_t red) {
    double axis[GRID_SIZE];
    for (int i = 0; i < GRID_SIZE; i++)
        axis[i] = MIDDLE_GREY * exp2(GRID_STOPS * i / (GRID_SIZE - 1) - STOPS_BELOW);
    ViewNode *node = ((ViewTable *)table)->nodes + red * GRID_SIZE * GRID_SIZE;
    for (int green = 0; green < GRID_SIZE; green++)
        for (int blue = 0; blue < GRID_SIZE; blue++) {
            Rgb shown = agx((Rgb){axis[red], axis[green], axis[blue]});
            *node++ = (ViewNode){encode(shown.r), encode(shown.g), encode(shown.b)};
        }
}

static ViewTable *computed;

static void compute(void) {
    double min_log2 = log2(MIDDLE_GREY) - STOPS_BELOW;
    computed = view_table_new(&(ViewGrid){
        /* From Rec. 709 to E-Gamut. */
        {{0.5593711f, 0.3047833f, 0.1358456f},
         {0.0762207f, 0.7879718f, 0.1358075f},
         {0.0655267f, 0.1645468f, 0.7699265f}},
        (float)min_log2,
        (float)(min_log2 + GRID_STOPS),
        {0, GRID_SIZE},
    });
    for (int channel = 0; channel < 3; channel++)
        for (int knot = 0; knot < VIEW_CURVE_KNOTS; knot++)
            computed->curves[channel][knot] = (float)pow((double)knot / (VIEW_CURVE_KNOTS - 1), GAMMA);
    parallel_for(GRID_SIZE, fill_slice, computed);
}

const ViewTable *agx_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute);
    return computed;
}
