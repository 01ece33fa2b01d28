#include "report/timeline.h"

#include "report/detail.h"

void timeline_add(struct timeline *timeline, struct cap_change change)
{
    if (timeline->count >> timeline->thinnings == MAX_CAP_CHANGES - 1) {
        for (int i = 0; i < MAX_CAP_CHANGES / 2; i++)
            timeline->changes[i] = timeline->changes[2 * i];
        timeline->thinnings++;
    }
    /* A change that is not to be kept waits in the place of the next that is. */
    const long stride = 1L << timeline->thinnings;
    const int place = (int)((timeline->count++ + stride - 1) / stride);
    timeline->changes[place] = change;
    timeline->listed = place + 1;
}

json_t *timeline_describe(const struct timeline *timeline, int most)
{
    json_t *list = json_array();
    const int kept = timeline->listed < most ? timeline->listed : most;
    for (int i = 0; i < kept; i++) {
        const struct cap_change *change =
            &timeline->changes[detail_pick(i, kept, timeline->listed)];
        json_array_append_new(list, json_pack("{so so ss}", "t_s", json_measured(change->elapsed_s),
                                              "cap_w", json_measured(change->cap_w), "reason",
                                              change->reason));
    }
    return list;
}
