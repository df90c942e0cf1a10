#include "shim/exit/reset.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/task.h"

static struct task tasks[MAX_CARDS];
static _Atomic CUresult results[MAX_CARDS];

static void reset_card(int card)
{
    results[card] = driver.cuDevicePrimaryCtxReset(card);
    cards_after_reset(card, false);
}

CUresult reset_cards(card_set cards)
{
    /* A waiter would run a queued task itself, and the cards would go one by one. */
    int64_t patience = now_ns() + 1000000000;
    card_set threaded = 0;
    for (int card = 0; card < MAX_CARDS; card++) {
        task_renew(&tasks[card]);
        if ((cards & card_bit(card)) && task_start(&tasks[card], reset_card, card))
            threaded |= card_bit(card);
    }
    CUresult result = CUDA_SUCCESS;
    for (int card = 0; card < MAX_CARDS; card++) {
        if (threaded & card_bit(card))
            task_wait(&tasks[card], patience);
        task_wait(&tasks[card], 0);
        if ((cards & card_bit(card)) && result == CUDA_SUCCESS)
            result = results[card];
    }
    return result;
}
