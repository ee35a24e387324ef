-- Model-averaged slopes, computed independently of varsel: every model by SVD, every g by quadrature.
-- Good to about 1e-9.
return {
  { data = "hald", coef_prior = "g_n", model_prior = "generalised_beta_1_1", slopes = {
    x1 = 1.220937364323, x2 = 0.2923087476254, x3 = -0.1168404366953, x4 = -0.3094661339549,
  } },
  { data = "hald", coef_prior = "g_n", model_prior = "log_d", slopes = {
    x1 = 1.238278183436, x2 = 0.3151818661634, x3 = -0.09607456530666, x4 = -0.286543081443,
  } },
  { data = "hald", coef_prior = "g_n", model_prior = "max_loss", slopes = {
    x1 = 1.236558243706, x2 = 0.3126660119942, x3 = -0.09840661035319, x4 = -0.2890583054799,
  } },
  { data = "hald", coef_prior = "g_n", model_prior = "scott_berger", slopes = {
    x1 = 1.215020241942, x2 = 0.2756235371577, x3 = -0.1270575495764, x4 = -0.3268709642208,
  } },
  { data = "hald", coef_prior = "g_n", model_prior = "uniform", slopes = {
    x1 = 1.205016422223, x2 = 0.2712802315285, x3 = -0.1356446382873, x4 = -0.3305985485947,
  } },
  { data = "hald", coef_prior = "hyper_g", model_prior = "generalised_beta_1_1", slopes = {
    x1 = 1.417176471957, x2 = 0.4584533862604, x3 = -0.02575238875958, x4 = -0.1854906425427,
  } },
  { data = "hald", coef_prior = "hyper_g", model_prior = "log_d", slopes = {
    x1 = 1.427745335696, x2 = 0.4765118986277, x3 = -0.01619528568131, x4 = -0.1676473328038,
  } },
  { data = "hald", coef_prior = "hyper_g", model_prior = "max_loss", slopes = {
    x1 = 1.42667966819, x2 = 0.4746900490232, x3 = -0.017177754376, x4 = -0.1694490780197,
  } },
  { data = "hald", coef_prior = "hyper_g", model_prior = "scott_berger", slopes = {
    x1 = 1.400346751105, x2 = 0.424670185638, x3 = -0.0397276613634, x4 = -0.2187915565213,
  } },
  { data = "hald", coef_prior = "hyper_g", model_prior = "uniform", slopes = {
    x1 = 1.405839242084, x2 = 0.4388767711623, x3 = -0.03592561126971, x4 = -0.2048304069456,
  } },
  { data = "hald", coef_prior = "hyper_g_n", model_prior = "generalised_beta_1_1", slopes = {
    x1 = 1.422662593019, x2 = 0.4650238547883, x3 = -0.02313230598377, x4 = -0.1801966172878,
  } },
  { data = "hald", coef_prior = "hyper_g_n", model_prior = "log_d", slopes = {
    x1 = 1.432559439042, x2 = 0.4825548914786, x3 = -0.01424298382838, x4 = -0.1628629508944,
  } },
  { data = "hald", coef_prior = "hyper_g_n", model_prior = "max_loss", slopes = {
    x1 = 1.431557833583, x2 = 0.4807910374376, x3 = -0.01515347436338, x4 = -0.1646072606446,
  } },
  { data = "hald", coef_prior = "hyper_g_n", model_prior = "scott_berger", slopes = {
    x1 = 1.406635170855, x2 = 0.4315315527423, x3 = -0.03648118982209, x4 = -0.2132799434254,
  } },
  { data = "hald", coef_prior = "hyper_g_n", model_prior = "uniform", slopes = {
    x1 = 1.411976195386, x2 = 0.4458713952712, x3 = -0.03267114430399, x4 = -0.1991324497433,
  } },
  { data = "hald", coef_prior = "robust", model_prior = "generalised_beta_1_1", slopes = {
    x1 = 1.419613993718, x2 = 0.4624819948017, x3 = -0.02363021491585, x4 = -0.1815377591796,
  } },
  { data = "hald", coef_prior = "robust", model_prior = "log_d", slopes = {
    x1 = 1.429168978224, x2 = 0.4787517196027, x3 = -0.01498462889813, x4 = -0.1654662433475,
  } },
  { data = "hald", coef_prior = "robust", model_prior = "max_loss", slopes = {
    x1 = 1.428218054207, x2 = 0.477130267382, x3 = -0.01586050108326, x4 = -0.1670683868478,
  } },
  { data = "hald", coef_prior = "robust", model_prior = "scott_berger", slopes = {
    x1 = 1.403077023976, x2 = 0.4302236348991, x3 = -0.03756160256359, x4 = -0.2133438982146,
  } },
  { data = "hald", coef_prior = "robust", model_prior = "uniform", slopes = {
    x1 = 1.409039571393, x2 = 0.4443176350076, x3 = -0.0331314034894, x4 = -0.1994789197772,
  } },
  { data = "hald", coef_prior = "zellner_siow", model_prior = "generalised_beta_1_1", slopes = {
    x1 = 1.419601884005, x2 = 0.4610883983672, x3 = -0.02462829319813, x4 = -0.1834148690924,
  } },
  { data = "hald", coef_prior = "zellner_siow", model_prior = "log_d", slopes = {
    x1 = 1.429917729904, x2 = 0.4789422749276, x3 = -0.01533168508876, x4 = -0.1657662299201,
  } },
  { data = "hald", coef_prior = "zellner_siow", model_prior = "max_loss", slopes = {
    x1 = 1.428872984859, x2 = 0.4771421526393, x3 = -0.01628606121583, x4 = -0.1675460709068,
  } },
  { data = "hald", coef_prior = "zellner_siow", model_prior = "scott_berger", slopes = {
    x1 = 1.403102069302, x2 = 0.4274255648738, x3 = -0.03836890056965, x4 = -0.2166436270011,
  } },
  { data = "hald", coef_prior = "zellner_siow", model_prior = "uniform", slopes = {
    x1 = 1.408514130911, x2 = 0.4416789239635, x3 = -0.03455408937386, x4 = -0.2025995416697,
  } },
  { data = "longley", coef_prior = "robust", model_prior = "log_d", slopes = {
    ["Armed.Forces"] = -0.001787688482358, GNP = 0.02233487539512, ["GNP.deflator"] = 0.003159974259492,
    Population = -0.0221178772314, Unemployed = -0.00545069618088, Year = 0.3579456385288,
  } },
  { data = "uscrime", coef_prior = "g_n", model_prior = "log_d", slopes = {
    Ed = 5.275140748981, GDP = 0.04043422440752, Ineq = 4.20165118904, LF = 0.04945062579267, M = 1.369277435151,
    ["M.F"] = 0.4476236090723, NW = 0.006642833329945, Po1 = 9.303774991449, Po2 = 2.229859087812,
    Pop = -0.01926725183965, Prob = -299.0269149518, So = 1.645093874157, Time = 0.07328301125522,
    U1 = 0.002281917606367, U2 = 0.07145672351655,
  } },
  { data = "uscrime", coef_prior = "g_n", model_prior = "scott_berger", slopes = {
    Ed = 12.88733201477, GDP = 0.3007583241286, Ineq = 6.503832424382, LF = 0.06744223880061, M = 5.244454179041,
    ["M.F"] = 0.7112996157132, NW = 0.01866080834829, Po1 = 10.54898200387, Po2 = 0.9344812243005,
    Pop = -0.1705164910157, Prob = -2139.241631835, So = 9.52455008457, Time = 0.2811384020131, U1 = -0.3605560981434,
    U2 = 3.435663918168,
  } },
  { data = "uscrime", coef_prior = "robust", model_prior = "log_d", slopes = {
    Ed = 5.075912998494, GDP = 0.04769367462513, Ineq = 4.107015102707, LF = 0.05646705295307, M = 1.405363629037,
    ["M.F"] = 0.4669681434301, NW = 0.007570537873115, Po1 = 9.066654430353, Po2 = 2.272932232217,
    Pop = -0.02345263814656, Prob = -329.1596776472, So = 1.972802853419, Time = 0.09049415636121,
    U1 = 0.002488624971818, U2 = 0.08901206595629,
  } },
  { data = "uscrime", coef_prior = "robust", model_prior = "scott_berger", slopes = {
    Ed = 13.06488967405, GDP = 0.4147289879686, Ineq = 6.228821067941, LF = 0.06305894568489, M = 5.937408744128,
    ["M.F"] = 0.8298275832396, NW = 0.04780461849733, Po1 = 10.51535148148, Po2 = -0.1232194303778,
    Pop = -0.2884260231523, Prob = -2524.408166815, So = 16.30019928335, Time = 0.1584775568562,
    U1 = -0.9723166089034, U2 = 5.506341431599,
  } },
}
