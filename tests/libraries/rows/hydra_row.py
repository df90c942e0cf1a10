from scenario import begin, end, midway, seed, show

begin()
import omegaconf
midway(omegaconf, "open_dict")
import hydra

seed()
hydra.core.config_store.ConfigStore.instance().store("job", {"rate": 1, "twice": "${rate}${rate}"})
with hydra.initialize(version_base=None):
    show(omegaconf.OmegaConf.to_yaml(hydra.compose("job", ["rate=3"]), resolve=True))
end()
