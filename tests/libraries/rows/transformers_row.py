from scenario import begin, end, midway, own, seed, show

begin()
import torch
from transformers import masking_utils
midway(masking_utils, "create_causal_mask")
from transformers import AutoModelForCausalLM, GPT2Config
from transformers.utils import hub

seed(torch.manual_seed)
network = AutoModelForCausalLM.from_config(GPT2Config(n_embd=16, n_head=2, n_layer=1)).eval()
show(network(torch.arange(5).unsqueeze(0)).logits.sum(), network.generate(torch.arange(3)[None], max_new_tokens=4))
own(hub.SESSION_ID, network.lm_head.weight[0, 0].item())
end()
