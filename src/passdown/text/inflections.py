"""English forms that a stemmer cannot relate to their base."""

# Left out, since plants use them as words of their own: left, ground, bit, bore, wound, rose, saw, lead, shot, spring.
_IRREGULAR = """
    become became; begin began begun; bend bent; bite bitten; bleed bled; blow blew blown; break broke broken;
    bring brought; build built; burn burnt; buy bought; catch caught; child children; choose chose chosen; come came;
    deal dealt; dig dug; draw drew drawn; drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen;
    feed fed; feel felt; fight fought; find found; fly flew flown; foot feet; forget forgot forgotten;
    freeze froze frozen; get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard;
    hide hid hidden; hold held; keep kept; knife knives; know knew known; learn learnt; lend lent; lose lost;
    make made; man men; mean meant; meet met; mouse mice; pay paid; ride rode ridden; run ran; say said; see seen;
    seek sought; sell sold; send sent; shake shook shaken; shelf shelves; show shown; sing sang sung; sink sank sunk;
    sit sat; sleep slept; speak spoke spoken; spend spent; spin spun; stand stood; steal stole stolen; stick stuck;
    strike struck; swim swam swum; swing swung; take took taken; teach taught; tear tore torn; tell told;
    think thought; throw threw thrown; tooth teeth; understand understood; wake woke woken; wear wore worn; win won;
    woman women; write wrote written"""

BASE = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(";")) for form in forms[1:]}
